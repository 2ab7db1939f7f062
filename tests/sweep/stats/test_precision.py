import numpy as np
import pytest

from sweep.stats.intervals import Estimate
from sweep.stats.precision import seeds_to_add


def run_until(scores, until=0.5, most=20):
    seeds = 0
    while more := seeds_to_add(scores[:seeds], until, most):
        seeds += more
    return scores[:seeds]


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


@pytest.mark.parametrize(("stopped", "low", "high"), [(True, 0.94, 0.98), (False, 0.85, 0.93)])
def test_only_the_wider_intervals_cover_after_stopping(stopped, low, high):
    """A spread of 1.4 times `until` is the worst case."""
    studies = np.random.default_rng(0).normal(0.8, 0.007, (1500, 20, 1))
    found = [Estimate.of(run_until(each)[:, 0], stopped=stopped) for each in studies]
    assert low < np.mean([abs(each.mean - 0.8) <= each.margin for each in found]) < high
