"""The choice among a repair's methods, its intervals and its curve, on made-up predictions."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, norm
from sklearn.metrics import f1_score

from sweep.questions.repair.choice import Contest
from sweep.questions.repair.estimates import Estimates, simultaneous_z
from sweep.questions.repair.figures import CheckingCurve
from sweep.questions.repair.new_labels import new_labels
from sweep.questions.repair.record import Method

BASELINE = Method(model="svm", remedy="none")
RELABEL, PRUNE = Method(model="svm", remedy="relabel"), Method(model="svm", remedy="prune")


def contest(right, skipped=(), copies=1):
    """`right` marks each method's right rows."""
    predictions = {name: pd.Series(np.where(rows, "a", "b")) for name, rows in right.items()}
    truth = pd.Series("a", predictions[BASELINE].index)
    truth = truth.mask(truth.index.isin(skipped))
    return Contest(
        predictions, truth, BASELINE, set(right), "svm", truth.index.to_series() // copies
    )


def estimated(found, classes=("a", "b")):
    return Estimates(found, classes).outcome(found.winner)


def first(rows):
    return np.arange(200) < rows


def test_simultaneous_bounds_are_sidaks_for_independent_means_and_plain_for_equal_ones():
    random = np.random.default_rng(0)
    samples = list(random.integers(2, size=(5, 5000)))
    assert simultaneous_z(samples) == pytest.approx(norm.ppf(0.975 ** (1 / 5)), abs=0.06)
    assert simultaneous_z([samples[0]] * 5) == pytest.approx(1.96, abs=0.06)


def test_a_clear_winner_gets_wilsons_interval_and_a_proven_gain():
    found = contest({BASELINE: first(100), RELABEL: first(160)})
    outcome, expected = (
        estimated(found),
        binomtest(160, 200).proportion_ci(0.95, "wilson"),
    )
    assert found.winner == RELABEL and outcome.is_proven
    assert (outcome.after.low, outcome.after.high) == pytest.approx(tuple(expected))
    assert outcome.gain.estimate == pytest.approx(0.3)


def test_the_likely_best_is_chosen_though_its_gain_is_not_proven():
    found = contest({BASELINE: first(100), RELABEL: first(102), PRUNE: first(103)})
    assert found.winner == RELABEL and not estimated(found).is_proven


def test_the_best_of_many_equal_methods_seldom_claims_a_gain():
    random, claimed, naive = np.random.default_rng(0), 0, 0
    methods = [BASELINE, *(Method(model=str(n), remedy="relabel") for n in range(10))]
    for _ in range(100):
        right = dict(zip(methods, random.random((11, 200)) < 0.6, strict=True))
        found = contest(right)
        claimed += estimated(found, classes=()).is_proven
        changes = right[found.winner].astype(int) - right[BASELINE]
        naive += changes.mean() > 1.96 * changes.std() / 200**0.5
    assert claimed <= 0.05 * 100 < naive


def test_skipped_rows_count_against_a_gain_at_its_low_end():
    right = {BASELINE: first(100), RELABEL: first(130)}
    skipping = estimated(contest(right, skipped=range(100, 115)))
    assert estimated(contest(right)).is_proven and not skipping.is_proven
    assert skipping.gain.estimate == pytest.approx(15 / 185)


def test_the_high_end_allows_for_the_answers_that_folds_leave_out_and_for_their_luck():
    outcome = estimated(contest({BASELINE: first(100), RELABEL: first(140)}))

    def raised(right):
        curve = CheckingCurve({size: x.astype(int) for size, x in right.items()}, 0, now=155)
        after = curve.allowing_for_all_answers(outcome).after
        assert after.estimate == 0.7 and after.low <= outcome.after.low
        assert [point.checked for point in curve.points] == [30, 70, 150]
        return after.high - outcome.after.high

    assert raised(dict.fromkeys((30, 70, 150), first(140))) == pytest.approx(0)
    assert raised({30: first(30), 70: first(140), 150: first(140)}) == pytest.approx(0)  # a plateau
    unsteady = raised({30: first(140), 70: first(140)[::-1], 150: first(140)})
    assert 0.01 < unsteady < raised({30: first(30), 70: first(140)[::-1], 150: first(140)})


def of_labels(truth, before, after):
    truth, predictions = pd.Series(truth), {BASELINE: pd.Series(before), RELABEL: pd.Series(after)}
    return Contest(predictions, truth, BASELINE, {RELABEL}, "svm", truth.index.to_series())


@pytest.mark.parametrize("shares", [np.ones(60), np.array([90, 3, 2, 2, 1, 1, 0.5, 0.5])])
def test_macro_f1_is_scikit_learns_and_its_interval_covers_with_few_rows_to_a_class(shares):
    random, classes = np.random.default_rng(0), np.arange(len(shares)).astype(str)
    truth, other = random.choice(classes, (2, 20_000), p=shares / shares.sum())
    luck = random.random(len(truth))
    before, after = (np.where(luck < kept, truth, other) for kept in (0.5, 0.7))
    true = [f1_score(truth, each, average="macro") for each in (before, after)]
    covered = 0
    for rows in random.integers(len(truth), size=(40, 200)):
        found = estimated(of_labels(truth[rows], before[rows], after[rows]), classes).macro_f1
        covered += found.after.low < true[1] < found.after.high
        covered += found.gain.low < true[1] - true[0] < found.gain.high
    expected = f1_score(truth[rows], after[rows], labels=np.unique(truth[rows]), average="macro")
    assert found.after.estimate == pytest.approx(expected) and covered >= 0.93 * 80


def test_a_class_falls_if_it_is_given_up_and_not_if_it_only_loses_its_wrong_rows():
    truth = np.repeat(["rare", "usual"], [12, 188])

    def falls(before, after):
        labels = (np.where(first(rows), "rare", "usual") for rows in (before, after))
        return Estimates(of_labels(truth, *labels), truth).of_class("rare", RELABEL).falls

    assert falls(8, 1) and not falls(100, 7) and not falls(8, 6)


def test_the_copies_of_a_text_make_no_figure_more_certain():
    right = {BASELINE: np.arange(40) < 20, RELABEL: np.arange(40) < 30}
    once = estimated(contest(right))
    copied = estimated(contest({name: x.repeat(5) for name, x in right.items()}, copies=5))
    for name in ("before", "after", "gain"):
        assert vars(getattr(copied, name)) == pytest.approx(vars(getattr(once, name)), abs=0.03)


def test_the_share_of_right_new_labels_errs_upwards_and_ends_on_whole_rows():
    def said(others):
        rows = pd.DataFrame({"guess": "a", "given": "b", "probability": 0.6}, range(100 + others))
        truth = pd.Series(["a"] * 60 + ["b"] * 40)
        return new_labels(rows, truth, truth.index, rows.index.to_series()).right

    many, plain = said(100_000), binomtest(60, 100).proportion_ci(0.95, "wilson")
    assert many.low == pytest.approx(plain.low, abs=0.001) and many.high > plain.high + 0.05
    assert 0.6 < many.estimate < 0.7 and (said(2).low, said(2).high) == (0, 1)
