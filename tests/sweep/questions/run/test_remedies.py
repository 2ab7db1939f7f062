"""Which remedy survives which noise, on results whose answers are known."""

import re
from dataclasses import replace
from statistics import mean
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reports.claims.defences import false_claims
from sweep.questions.run.findings.remedies import BestRemedy, RemedyEffects
from tests.sweep.questions.run.made_up import curves, made_up, sentences

REMEDY_COLUMNS = {
    "model_alone": lambda table: table["model"].str[0],
    "remedy": lambda table: table["model"].str[4:].replace("", "none"),
    "rate_wrong_labels": lambda table: table["level"],
    "rate_changed_texts": 0.0,
}
SCORES = curves(
    {
        ("a", "flip", "clean"): [0.9, 0.8, 0.6],
        ("a", "habit", "clean"): [0.9, 0.8, 0.7],
        ("a + r", "flip", "clean"): [0.87, 0.85, 0.85],
        ("a + r", "habit", "clean"): [0.87, 0.8, 0.704],
    }
)


def with_remedies(scores, **options):
    return made_up(scores, columns=REMEDY_COLUMNS, **options)


def on_remedies(data):
    return [each.sentence() for each in RemedyEffects.find(data)]


def test_a_remedy_is_told_where_it_helps_where_it_harms_and_where_that_is_not_known():
    data = replace(with_remedies(SCORES), checked_rows={"r": 200})
    assert sentences(data)[1] == (
        "The remedy r with 200 checked rows, for a on clean test text: "
        "it raises accuracy under flip at 0.5 (+25.0 points). "
        "It lowers accuracy with no noise added (−3.0 points). "
        "It has no proven effect under habit at 0.5 (+0.4 points)."
    )
    table = RemedyEffects.table({"d": list(RemedyEffects.find(data))})
    assert table.header[2:] == ["noise", "level", "score with none", "r"]
    assert [(row[2], row[3], row[5]) for row in table.rows] == [
        ("none added", "0", "* −3.0"),
        ("flip", "0.1", "* +5.0"),
        ("flip", "0.5", "* +25.0"),
        ("habit", "0.1", "= +0.0"),
        ("habit", "0.5", "+0.4"),
    ]


def test_what_noise_costs_is_told_of_the_models_without_a_remedy():
    text = " ".join(sentences(with_remedies(SCORES)))
    assert "a loses 30.0 points to flip at 0.5 (50.0% of labels made wrong) and 20.0" in text
    assert "a goes from" in text and "a + r goes from" not in text


@pytest.mark.parametrize(("checked", "wrong_labels", "is_told"), [(9, None, True), (9, 0, False), (0, None, False)])  # fmt: skip
def test_without_true_labels_checking_is_said_to_undo_only_added_noise(
    checked, wrong_labels, is_told
):
    data = replace(with_remedies(SCORES, wrong_labels=wrong_labels), checked_rows={"r": checked})
    assert ("has no true_label" in sentences(data)[2]) == is_told


@pytest.mark.parametrize(
    ("noises", "verdict"), [("x", "raises accuracy"), ("xy", "has no proven effect")]
)
def test_a_gain_of_six_documents_is_proven_alone_but_not_as_one_of_two_tests(noises, verdict):
    scores = {("a", noise, 0.2, "clean"): [0.8] for noise in noises}
    scores |= {("a + r", noise, 0.2, "clean"): [0.806] for noise in noises}
    [said] = on_remedies(with_remedies(scores))
    assert f"it {verdict} under x at 0.2 (+0.6 points)" in said
    assert ("rests on one seed" in said) == (verdict == "raises accuracy")


def test_an_effect_is_proven_only_on_the_test_texts_that_are_not_training_texts():
    data = with_remedies(SCORES, seen_test_rows=400)
    [said] = on_remedies(replace(data, new_texts=lambda: np.arange(1000) < 600))
    assert "raises accuracy" not in said and "lowers accuracy" not in said
    [said] = on_remedies(replace(data, new_texts=lambda: np.arange(1000) >= 400))
    assert "raises accuracy under flip at 0.5" in said
    assert not on_remedies(with_remedies(SCORES, seen_test_rows=1000))


def test_neither_cross_validation_nor_another_remedy_stands_in_for_doing_nothing():
    validated = {(*place[:3], "dirty-cv"): values for place, values in SCORES.items()}
    assert not on_remedies(with_remedies(validated))
    lone = with_remedies({place: values for place, values in SCORES.items() if place[0] != "a"})
    assert "cannot tell whether a remedy helps" in sentences(lone)[0]


@st.composite
def studies(draw):
    """Give how many of 200 documents each cell has right, or None if it failed."""
    pool = draw(st.lists(st.sampled_from([160, 160, 165, 150, 120, None]), min_size=1))
    rng, seeds = draw(st.randoms(use_true_random=True)), range(draw(st.integers(1, 3)))
    counts = {}
    for method in ("a", "a + r", "a + s", "b", "b + r", "b + s"):
        start = [rng.choice(pool) for _ in seeds]
        for noise in "xy":
            counts[method, noise, 0] = start
            counts[method, noise, 0.2] = [rng.choice(pool) for _ in seeds]
    return counts


@settings(max_examples=15)
@given(studies())
def test_each_sentence_on_a_remedy_is_true_of_the_results(counts):
    scores = {(*place, "clean"): [x and x / 200 for x in own] for place, own in counts.items()}
    told = {}
    for said in on_remedies(with_remedies(scores, documents=200)):
        remedy, model = re.match(r"The remedy (\w), for (\w)", said).groups()
        for verdict, places in re.findall(
            r"[Ii]t (raises accuracy|lowers accuracy|has no|does nothing)(.*?\))\.", said
        ):
            for noise, points in re.findall(r"(?:under (\w) at 0.2|added) \((\S+)", places):
                told[model, remedy, noise] = verdict, float(points.replace("−", "-"))

    for model, remedy, noise in ((m, r, n) for m in "ab" for r in "rs" for n in ("", "x", "y")):
        place = (noise, 0.2) if noise else ("x", 0)
        pairs = zip(counts[f"{model} + {remedy}", *place], counts[model, *place], strict=True)
        gains = [new - old for new, old in pairs if new and old]
        assert ((model, remedy, noise) in told) == bool(gains)
        if gains:
            verdict, points = told[model, remedy, noise]
            assert points == pytest.approx(mean(gains) / 2, abs=0.0501)
            assert verdict != "raises accuracy" or min(gains) > 0
            assert verdict != "lowers accuracy" or max(gains) < 0
            assert verdict != "does nothing" or abs(points) < 1
            assert verdict != "has no" or len(set(gains)) > 1 or abs(gains[0]) < 30


def test_each_test_noise_is_told_what_helps_what_harms_and_what_does_nothing():
    gains = {"": 0, " + r": 0.2, " + s": -0.05, " + t": 0, " + u": 0.005}
    scores = {("a" + x, "ocr", 0, ("noisy", 0.1)): [0.6 + gain] * 2 for x, gain in gains.items()}
    scores |= {("a" + x, "ocr", 0, "clean"): [0.9 - gain / 10] * 2 for x, gain in gains.items()}
    columns = {"test_noise": lambda table: table["noise"].where(table["test_level"] > 0)}
    data = made_up(scores, columns=REMEDY_COLUMNS | columns)
    assert on_remedies(data)[0] == (
        "For a, trained with no noise added and tested with ocr at 0.1: accuracy rises with r "
        "(+20.0 points). Accuracy falls with s (−5.0 points). Nothing changes, to within a point, "
        "with t (+0.0 points). No effect is proven for u (+0.5 points)."
    )
    [best] = BestRemedy.find(data)
    assert best.sentence().endswith(
        "on test text with ocr at 0.1, from 60.0%. "
        "But it harms on clean test text with no noise added (−2.0 points)."
    )


def test_a_robust_loss_is_compared_with_the_same_model_under_cross_entropy():
    parameters = {"a": ("ce", 8), "b": ("gce", 8), "c": ("gce", 9)}
    cells = {
        name: SimpleNamespace(parameters={"model.loss": loss, "model.dim": dim})
        for name, (loss, dim) in parameters.items()
    }
    scores = {(x, "flip", 0.2, "clean"): [0.8 + 0.1 * (x != "a")] * 2 for x in cells}
    columns = {"cell": lambda x: x["model"].map(cells), "model_alone": lambda x: x["model"]}
    assert on_remedies(made_up(scores, columns=columns)) == [
        "The setting loss=gce, for a on clean test text: "
        "it raises accuracy under flip at 0.2 (+10.0 points)."
    ]


def test_false_verdicts_on_defences_are_as_rare_as_stated():
    assert false_claims(runs=40, seeds=3, texts=1000, random=np.random.default_rng(0)).false <= 0.1


def test_the_headline_does_not_deny_a_gain_that_its_figure_marks():
    scores = {
        (x, "x", 0.2, "clean"): [0.8 + 0.006 * (x == "a + r")] for x in ("a", "a + r", "a + s")
    }
    [best] = BestRemedy.find(with_remedies(scores))
    assert "r seems to help" in best.sentence() and "best of 2 comparisons" in best.sentence()


def test_the_headline_names_a_greater_gain_that_lacks_seeds():
    scores = {"a": [0.6] * 3, "a + r": [0.68] * 3, "a + s": [0.66, 0.7, 0.74]}
    scores = {(x, "x", 0.2, "clean"): own for x, own in scores.items()}
    [best] = BestRemedy.find(with_remedies(scores))
    assert best.sentence().startswith("The greatest proven gain is that of r")
    assert "s adds more (+10.0 points), but 3 seeds are too few to prove that." in best.sentence()


def test_a_headline_that_rests_on_one_seed_says_so():
    scores = {("a", "x", 0.2, "clean"): [0.6, 0.6], ("a + r", "x", 0.2, "clean"): [0.7, None]}
    [best] = BestRemedy.find(with_remedies(scores))
    assert best.sentence().endswith("from 60.0%. This rests on one seed.")
