"""The typo paper's three experiments, small and whole."""

import random

import pandas as pd
import pytest
from rapidfuzz.distance import Indel
from sklearn.metrics import f1_score

import noise
from sweep.store.folder import Folder
from sweep.study.loading import load_study
from sweep.tasks.noise_sets import fresh_texts
from tests.support import off_ray, planned, printed, write_study
from tests.sweep.reading import mlflow_runs

WORDS = {"good": ["wonderful", "beleive", "superb"], "bad": ["terrible", "pacakge", "dull"]}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("typos"), random.Random(0)
    rows = [
        (" ".join(rng.choices([*WORDS[label], "the", "film", "was"], k=12)), label)
        for label in ["good", "good", "bad"] * 60
    ]
    pd.DataFrame(rows, columns=["text", "label"]).to_csv(folder / "films.csv")
    films = {"path": "films.csv", "positive": "bad"}
    figure = {"model": "char-cnn", "noise": "typos", "level": 0, "evaluation": "original"}
    study = write_study(
        folder,
        datasets=[films | {"levels": [0]}, films | {"name": "checked", "spellcheck": "en"}],
        models=[{"kind": "char-cnn", "epochs": 3}, {"kind": "fasttext-gru", "epochs": 2, "dim": 8}],
        noise=["typos"],
        fresh_noise=True,
        levels=[0, 0.3],
        test_levels=[0, 0.3],
        seeds=[0],
        evaluate=["noisy", "original", "clean"],
        reference={"source": "Us", "figures": [figure | {"dataset": "films", "binary_f1": 0.123}]},
    )
    with off_ray():
        printed("run", study, "--out", folder / "out")
    return Folder(folder / "out")


def text_of(out, key):
    return " ".join(out.store.documents(key)["text"].to_pylist())


def test_only_original_is_scored_on_the_misspelt_test_set(out):
    cell = next(c for c in out.plans()[0].cells if (c.dataset, c.level) == ("checked", 0))
    sets = {each.name: each.test_set for each in cell.evaluations} | {"train": cell.train_set}
    assert {name for name, key in sets.items() if "pacakge" in text_of(out, key)} == {"original"}
    assert "package" in text_of(out, sets["clean"])


def test_noise_is_added_after_spell_checking(out):
    cell = next(c for c in out.plans()[0].cells if c.level)
    checked = out.store.documents(out.plans()[0].spell_checked["checked"])
    assert noise.apply(checked, "typos", level=0.3) == out.store.documents(cell.train_set)


def test_each_epochs_noise_is_new_seeded_and_of_the_cells_level(out):
    _, work = planned(load_study(out.study), out.store)
    noised = next(trial.redrawn for trial in work.trials if trial.redrawn)
    before, stored = out.store.documents(noised.part.key), out.store.documents(noised.key)
    fresh = fresh_texts(noised, stored, out.store)
    first, second, again, third = (fresh(n).strings.to_pylist() for n in (0, 1, 1, 2))
    assert (first, second) == (stored["text"].to_pylist(), again)
    assert not set(first) & set(second) and not set(second) & set(third)
    edits = [sum(map(Indel.distance, before["text"].to_pylist(), each)) for each in (first, third)]
    assert edits[0] == pytest.approx(edits[1], rel=0.06)


def test_vectors_are_learnt_once_for_each_dataset_and_the_report_says_so(out):
    assert len(out.store.vectors.keys()) == 2
    assert "fasttext-gru: word vectors were learnt" in out.report.read_text()


def test_the_positive_class_has_scikit_learns_f1_in_the_table_and_in_mlflow(out):
    table = pd.read_csv(out.results)
    assert table["binary_f1"].between(0.01, 0.99).any()
    for row in table.itertuples():
        scored = out.store.scores.table(row.score_keys).read_table().to_pandas()
        expected = f1_score(scored["label"], scored["predicted"], pos_label="bad")
        assert row.binary_f1 == pytest.approx(expected)
    logged = [run.data.metrics["original/binary_f1"] for run in mlflow_runs(out.path)[2]]
    original = table[table["evaluation"] == "original"]
    assert sorted(logged) == pytest.approx(sorted(original["binary_f1"]))


def test_the_report_has_table_1_with_its_reference_the_f1_curves_and_the_heat_map(out):
    page = out.report.read_text()
    assert "0.123" in page.split("<h2>Unchanged data")[1].split("<h2>")[0]
    assert "spell-checking changed" in page
    names = {path.stem for path in out.figures.glob("*.svg")}
    assert names == {"curves-typos", "accuracy-typos", "binary_f1-typos", "levels-typos"}
