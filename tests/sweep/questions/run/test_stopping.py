import numpy as np

from reports.claims.stopping import false_leads, misses, run_until
from sweep.questions.run.seeds import seeds_to_add
from sweep.stats.intervals import Estimate


def test_seeds_are_added_until_every_interval_is_narrow_enough_or_most_is_reached():
    scores = 0.8 + np.random.default_rng(0).normal(size=(20, 3)) * [0, 0.001, 0.006]
    assert len(run_until(scores[:, :1])) == 3
    kept = run_until(scores)
    assert 3 < len(kept) < 20
    assert max(Estimate.of(point, stopped=True).margin for point in kept.T) <= 0.005
    assert len(run_until(scores, until=0.01)) == 20
    assert len(run_until(scores, most=2)) == 2


def test_a_curve_with_a_failed_cell_gets_no_more_seeds():
    assert seeds_to_add([[0.1, 0.5], [0.9, np.nan], [0.5, 0.5]], 0.5, 20) == 0


def test_intervals_and_tests_hold_after_stopping_where_plain_ones_do_not():
    """A spread of 1.4 times `until` is the worst case."""
    ours, plain = misses(0.7, studies=1000)
    assert 0.02 < ours < 0.06 < 0.07 < plain
    assert false_leads(0.7, studies=150) < 0.07
