from collections import Counter

import pyarrow as pa
import pytest

import noise
from noise.kinds import KINDS
from noise.steps import as_documents, pooled, run_steps

WORDS = 20
TEXTS = [" ".join(f"w{row}x{n}" for n in range(WORDS)) for row in range(20_000)]
levels = pytest.mark.parametrize("level", [0.1, 0.25, 0.5, 0.9])


def labelled(classes):
    return pa.table({"text": TEXTS, "label": [str(row % classes) for row in range(len(TEXTS))]})


def near(share):
    return pytest.approx(share, abs=0.012)


@levels
def test_truncate_cuts_the_last_p_of_the_words_from_p_of_the_documents(level):
    noised = noise.corrupt(TEXTS, "truncate", level=level)
    assert all(map(str.startswith, TEXTS, noised))
    lost = [WORDS - len(text.split()) for text in noised if len(text.split()) < WORDS]
    assert len(lost) / len(TEXTS) == near(level)
    assert set(lost) == {round(level * WORDS)}


def test_truncate_keeps_the_spacing_of_what_is_left_and_cuts_chinese_by_character():
    assert set(noise.corrupt([" a \n\n b  c d "] * 50, "truncate", level=0.5)) == {
        " a \n\n b  c d ",
        " a \n\n b",
    }
    assert set(noise.corrupt(["一二三四"] * 50, "truncate", level=0.5)) == {"一二三四", "一二"}


@levels
def test_irrelevant_adds_p_times_the_words_to_p_of_the_documents(level):
    noised = noise.corrupt(TEXTS, "irrelevant", level=level, filler=["F G H"])
    for before, after in zip(TEXTS, noised, strict=True):
        assert [word for word in after.split() if word not in "FGH"] == before.split()
    added = [len(text.split()) - WORDS for text in noised if len(text.split()) > WORDS]
    assert len(added) / len(TEXTS) == near(level)
    assert set(added) == {round(level * WORDS)}


@levels
@pytest.mark.parametrize("classes", [2, 5, 20])
def test_p_squared_of_the_labels_flip_for_any_number_of_classes(level, classes):
    rows = noise.apply(labelled(classes), "flip-classes", level=level).to_pylist()
    flipped = Counter(row["true_label"] for row in rows if row["label"] != row["true_label"])
    assert flipped.total() / len(rows) == near(level**2)
    assert len(flipped) == -(-level * classes // 1)


def test_a_flipped_label_is_any_other_class_alike():
    rows = noise.apply(labelled(4), "flip-classes", level=1).to_pylist()
    pairs = Counter((row["true_label"], row["label"]) for row in rows)
    assert len(pairs) == 12
    assert all(
        true != given and n / len(rows) == near(1 / 12) for (true, given), n in pairs.items()
    )


def test_skewed_classes_flip_at_the_rates_that_are_recorded_for_them():
    labels = ["big"] * 14_000 + ["mid"] * 4000 + ["small"] * 2000
    table = pa.table({"text": TEXTS, "label": labels})
    [step] = KINDS["flip-classes"]().steps(0.5)
    for seed in range(4):
        asked = step.operation.class_rates(0.5, step.draws(seed), noise.prepare(table))
        assert sorted(asked.values()) == [0.25, 0.5]
        rows = noise.apply(table, "flip-classes", level=0.5, seed=seed).to_pandas()
        measured = (rows["label"] != rows["true_label"]).groupby(rows["true_label"]).mean()
        assert measured[measured > 0].to_dict() == pytest.approx(asked, abs=0.035)


@levels
def test_a_replica_has_its_sources_noised_text_a_new_id_and_a_wrong_class(level):
    rows = noise.apply(labelled(20), "historical", level=level).to_pylist()
    replicas = rows[len(TEXTS) :]
    assert len(replicas) / len(TEXTS) == near(level**2)
    assert len({row["id"] for row in rows}) == len(rows)
    for replica in replicas:
        source = rows[replica["source_id"]]
        assert replica["text"] == source["text"]
        assert replica["label"] != replica["true_label"] == source["true_label"]


def test_at_level_1_the_recipe_leaves_only_filler_as_long_as_the_original():
    for text in noise.corrupt(TEXTS[:100], "historical", level=1, filler=["F"]):
        assert text.split() == ["F"] * WORDS


def test_the_recorded_rates_are_those_of_the_output():
    table = labelled(5)
    context = noise.prepare(table, filler=["F"])
    noised = run_steps(as_documents(table), KINDS["historical"]().steps(0.4), 0, context)
    rates, rows = pooled([noised.rates]), noised.table.to_pandas()
    words = Counter(word[0] for text in rows["text"][: len(TEXTS)] for word in text.split())
    assert rates["words_added"] == words["F"] / (WORDS * len(TEXTS))
    assert rates["words_lost"] == pytest.approx(1 - words["w"] / (WORDS * len(TEXTS)))
    assert rates["wrong_labels"] == (rows["label"] != rows["true_label"]).mean()
    assert rates["replicated"] == pytest.approx(len(rows) / len(TEXTS) - 1)
