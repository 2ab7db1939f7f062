"""The choice among a repair's methods, its intervals and its curve, on made-up predictions."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, norm

from sweep.questions.repair.choice import Contest
from sweep.questions.repair.estimates import Estimates, simultaneous_z
from sweep.questions.repair.figures import CheckingCurve
from sweep.questions.repair.record import Method, Outcome
from sweep.stats.intervals import Interval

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
        Estimates(found).outcome(found.winner),
        binomtest(160, 200).proportion_ci(0.95, "wilson"),
    )
    assert found.winner == RELABEL and outcome.is_proven
    assert (outcome.after.low, outcome.after.high) == pytest.approx(tuple(expected))
    assert outcome.gain.estimate == pytest.approx(0.3)


def test_the_likely_best_is_chosen_though_its_gain_is_not_proven():
    found = contest({BASELINE: first(100), RELABEL: first(102), PRUNE: first(103)})
    assert found.winner == RELABEL and not Estimates(found).outcome(RELABEL).is_proven


def test_the_best_of_many_equal_methods_seldom_claims_a_gain():
    random, claimed, naive = np.random.default_rng(0), 0, 0
    methods = [BASELINE, *(Method(model=str(n), remedy="relabel") for n in range(10))]
    for _ in range(100):
        right = dict(zip(methods, random.random((11, 200)) < 0.6, strict=True))
        found = contest(right)
        claimed += Estimates(found).outcome(found.winner).is_proven
        changes = right[found.winner].astype(int) - right[BASELINE]
        naive += changes.mean() > 1.96 * changes.std() / 200**0.5
    assert claimed <= 0.05 * 100 < naive


def test_skipped_rows_count_against_a_gain_at_its_low_end():
    right = {BASELINE: first(100), RELABEL: first(130)}
    skipping = Estimates(contest(right, skipped=range(100, 115))).outcome(RELABEL)
    assert Estimates(contest(right)).outcome(RELABEL).is_proven and not skipping.is_proven
    assert skipping.gain.estimate == pytest.approx(15 / 185)


def test_the_curve_goes_on_by_doublings_and_ends_at_the_last_row():
    right = {size: first(rows).astype(int) for size, rows in {30: 100, 70: 120, 150: 140}.items()}
    after = Interval(estimate=0.7, low=0.63, high=0.76)
    measured = CheckingCurve(right, skipped=0, now=155)
    curve = measured.points(after, most=500)
    assert [(x.checked, x.extrapolated) for x in curve[2:]] == [
        (150, False),
        (310, True),
        (500, True),
    ]
    assert curve[3].accuracy.estimate == pytest.approx(0.8)
    assert curve[3].gain == pytest.approx(0.1 * np.log2(320 / 165))
    assert curve[3].accuracy.high - curve[3].accuracy.low > after.high - after.low
    raised = measured.allowing_for_all_answers(Outcome(**dict(RELABEL), after=after)).after
    assert (raised.low, raised.high) == pytest.approx((0.63, 0.76 + 0.1 * np.log2(165 / 160)))


def test_a_jump_from_the_first_answers_is_not_carried_beyond_a_plateau():
    rows = {0: 30, 50: 178, 100: 180, 160: 179}
    curve = CheckingCurve({size: first(x).astype(int) for size, x in rows.items()}, 0, now=200)
    doubled = curve.points(Interval(estimate=0.895, low=0.84, high=0.93), most=5000)[-2]
    assert doubled.checked == 400 and doubled.gain < 0.01
    assert doubled.accuracy.low < 0.9 < doubled.accuracy.high


def test_the_copies_of_a_text_make_no_figure_more_certain():
    right = {BASELINE: np.arange(40) < 20, RELABEL: np.arange(40) < 30}
    once = Estimates(contest(right)).outcome(RELABEL)
    copied = Estimates(contest({name: x.repeat(5) for name, x in right.items()}, copies=5)).outcome(
        RELABEL
    )
    for name in ("before", "after", "gain"):
        assert vars(getattr(copied, name)) == pytest.approx(vars(getattr(once, name)), abs=0.03)
