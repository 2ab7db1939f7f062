"""Grids and metrics, on results whose answers are known."""

import runpy
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from sweep.errors import BadInput
from sweep.questions.run.findings.other_metric import OtherWinner
from sweep.questions.run.findings.ranking import Ranking
from sweep.questions.run.findings.tuning import Tuning, TuningCost
from sweep.questions.run.reading import as_cross_validation_chose, named
from sweep.stats.metrics import Metric
from sweep.store.plans import Cell
from sweep.study.loading import load_study
from tests.sweep.questions.run.made_up import curves, made_up, outline

MOVING = {0.1: [0.8, 0.8], 1: [0.9, 0.6]}  # the clean score at levels 0 and 0.4


def with_grid(clean, validated=None, axis="model.c", **options):
    """From {value: a score at each level}, on the test set and in cross-validation."""
    given = {"clean": clean, "dirty-cv": validated or {}}
    scores = {(x, "flip", name): own[x] for name, own in given.items() for x in own}
    data = made_up(curves(scores, levels=(0, 0.4)), **options)
    rows, same = data.all_rows, {"dataset": "d", "model": "svm", "noise": "flip"}
    cells = [
        Cell.model_construct(**same, level=level, seed=seed, settings={axis: value}, parameters={})
        for value, level, seed in rows[["model", "level", "seed"]].itertuples(index=False)
    ]
    rows = named(rows.assign(**{axis: rows["model"]}), cells)
    tuned = as_cross_validation_chose(rows, [axis])
    return replace(data, all_rows=tuned, untuned_rows=rows, axes=(axis,))


def test_the_report_opens_with_the_move_and_the_cost_of_what_cross_validation_chose():
    told = outline(with_grid(MOVING, validated={0.1: [0.7, 0.4], 1: [0.8, 0.5]}))
    assert told.answer == (
        "Trained with flip and tested on clean text, the best c for svm falls: it is 1 at level 0, "
        "and 0.1 at level 0.4. There, the accuracy is 80.0% with c=0.1, and 60.1% with c=1."
    )
    assert told.further[0].startswith("Choosing the setting of svm by dirty-cv costs 16.")
    assert "points under flip at 0.4, against the best setting" in told.further[0]


@pytest.mark.parametrize(
    ("clean", "options", "said"),
    [
        ({1: [0.8, 0.6], 2: [0.9, 0.7]}, {}, "is 2 at every level."),
        ({1: [0.803, 0.6], 2: [0.8, 0.7]}, {}, "not shown to move with the level: 2 may be best"),
        ({1: [0.803, 0.6], 2: [0.8, 0.7]}, {}, "that of 1 at level 0 and of 2 at level 0.4, which"),
        ({"a": [0.9, 0.6], "b": [0.8, 0.7]}, {}, "changes: it is a at level 0, and b at level 0.4"),
        ({10: [0.8, 0.7], 9: [0.9, 0.6]}, {"axis": "dataset.limit"}, "limit for svm rises"),
        (MOVING, {"axis": "noise.share"}, "share for svm falls"),
        (MOVING, {"seen_test_rows": 400}, "No c can be called the best"),
    ],
)
def test_a_move_of_any_parameter_is_claimed_only_where_the_scores_show_it(clean, options, said):
    [found] = Tuning.find(with_grid(clean, **options))
    assert said in found.sentence()


def test_settings_with_different_test_rows_are_not_compared():
    [found] = Tuning.find(replace(with_grid(MOVING, axis="dataset.limit"), shares_test_rows=False))
    assert found.sentence().endswith("have different test rows.")


def test_a_grid_is_ranked_by_what_cross_validation_chose_and_never_by_the_test_set():
    [tuned] = Ranking.find(with_grid(MOVING, validated={0.1: [0.9, 0.3], 1: [0.8, 0.5]}))
    assert {x: own.mean for x, own in tuned.means.items()} == {"svm": pytest.approx(0.7005)}
    [apart] = Ranking.find(with_grid(MOVING))
    assert list(apart.means) == ["svm (c=0.1)", "svm (c=1)"]


def test_a_setting_that_leads_by_luck_alone_gives_no_cost_of_tuning():
    [found] = TuningCost.find(with_grid({1: [0.8], 2: [0.803]}, validated={1: [0.8], 2: [0.7]}))
    assert "costs at most 0.8 points" in found.sentence()


def test_a_disagreement_of_the_metrics_is_told_even_within_a_tuned_grid():
    validated = {0.1: [0.6], 1: [0.5]}
    rival = replace(with_grid({0.1: [0.25], 1: [0.36]}, validated), metric=Metric("macro_f1"))
    rival = replace(rival, all_rows=rival.untuned_rows.query("`model.c` == 0.1"))
    data = replace(with_grid({0.1: [0.52], 1: [0.5]}, validated), rival=rival)
    assert outline(data).doubts == [
        "The winner depends on the metric. On the test set, svm (c=0.1) has the higher accuracy "
        "(52.0% against 50.0%), but svm (c=1) has the higher macro-F1 (36.0% against 25.1%), a gap "
        "that is beyond chance. To go by macro-F1, set metric: macro_f1."
    ]
    assert not list(OtherWinner.find(replace(data, rival=data)))


def test_no_sentence_calls_a_macro_f1_accuracy():
    data = with_grid(MOVING, validated={0.1: [0.7, 0.4], 1: [0.8, 0.5]}, true=False)
    said = " ".join(outline(replace(data, metric=Metric("macro_f1"))).sentences)
    assert "macro-F1" in said and "accuracy" not in said


@pytest.mark.parametrize(
    ("metric", "options"),
    [
        (Metric(), {"average": "micro"}),
        (Metric("macro_f1"), {"average": "macro"}),
        (Metric("binary_f1", "b"), {"average": "macro", "labels": ["b"]}),
    ],
)
def test_the_rows_shares_and_the_baseline_are_scikit_learns_score(metric, options):
    rng = np.random.default_rng(0)
    labels, predicted = pd.Series(rng.choice([*"aaabc"], 99)), rng.choice([*"abd"], 99)
    assert metric.by_row(labels, predicted).mean() == pytest.approx(f1_score(labels, predicted, **options))  # fmt: skip
    guess, score = metric.of_guessing(Counter(labels))
    assert score == pytest.approx(f1_score(labels, [guess] * 99, **options))


def test_the_f1_of_a_positive_class_needs_that_class():
    with pytest.raises(BadInput, match="give the dataset d the key positive"):
        load_study({"datasets": "d", "models": "svm", "metric": "binary_f1"})


def test_false_claims_are_as_rare_as_stated_and_a_true_move_is_found():
    world = runpy.run_path(Path(__file__).parents[4] / "reports/claims/tuning.py")
    share = world["share"]
    assert share(world["claims_a_move"], 30, world["CLOSE"], rows=200) <= 0.05
    assert share(world["misses_the_cost"], 60, world["CLOSE"], rows=200) <= 0.05
    assert share(world["claims_a_lead_in_macro_f1"], 100, rows=150) <= 0.05
    assert share(world["claims_a_move"], 5, world["MOVING"], seeds=5, rows=2000) >= 0.8
