from itertools import product

import numpy as np
import pytest
from scipy import stats

from sweep.stats.significance import Spread, by_text, p_value


@pytest.mark.parametrize(("wins", "losses"), [(5, 0), (6, 0), (7, 1), (3, 3), (1, 0), (560, 500)])
@pytest.mark.parametrize("ties", [0, 200])
def test_with_one_seed_the_test_is_the_exact_sign_test(wins, losses, ties):
    gaps = np.array([[1.0] * wins + [-1.0] * losses + [0.0] * ties])
    assert p_value(gaps) == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)


def test_seeds_that_repeat_one_result_add_no_certainty():
    assert p_value(np.array([[1.0] * 5 + [0.0] * 200] * 10)) == pytest.approx(0.0625)
    assert p_value(np.zeros((3, 50))) == 1


def test_gaps_of_several_sizes_are_weighed_as_by_trying_every_sign():
    gaps = np.array([1, 1, 0.75, 0.5, 0.5, 0.25, -0.25, -0.5, 1, 0.25])
    sums = np.array(list(product([-1, 1], repeat=len(gaps)))) @ gaps
    assert p_value(gaps[None]) == pytest.approx(np.mean(abs(sums) >= gaps.sum()))


def test_with_many_seeds_the_test_is_that_of_resampling_seeds_and_documents():
    rng = np.random.default_rng(0)
    gaps = (
        0.05 + rng.normal(0, 0.2, (40, 1)) + rng.normal(0, 0.6, 300) + rng.normal(0, 0.3, (40, 300))
    )
    resampled = [
        gaps[rng.integers(40, size=40)][:, rng.integers(300, size=300)].mean() for _ in range(2000)
    ]
    assert stats.norm.isf(p_value(gaps) / 2) == pytest.approx(
        abs(gaps.mean()) / np.std(resampled), rel=0.06
    )


def test_with_three_seeds_no_lead_is_seen_more_often_than_chance_allows():
    rng = np.random.default_rng(0)
    draws = (
        rng.normal(0, 0.05, (3, 1)) + rng.normal(0, 0.3, 200) + rng.normal(0, 0.3, (3, 200))
        for _ in range(1000)
    )
    assert np.mean([p_value(gaps) < 0.05 for gaps in draws]) < 0.07


@pytest.mark.parametrize("seeds", [2, 3, 5])
@pytest.mark.parametrize("tests", [1, 20])
def test_many_intervals_hold_at_once_however_much_the_seeds_vary(seeds, tests):
    # The chance of a miss is summed over the variances that so many seeds could show.
    edges = np.linspace(0, 1, 501) ** 4
    shown = stats.chi2.ppf((edges[1:] + edges[:-1]) / 2, seeds - 1) / (seeds - 1)
    for ratio in (0.3, 1, 3, 10):
        margins = Spread(1, ratio**2 * shown, 600, seeds, False).margin(tests)
        assert 2 * stats.norm.sf(margins / np.hypot(1, ratio)) @ np.diff(edges) < 0.0505 / tests


@pytest.mark.parametrize("stopped", [False, True])
def test_the_p_value_agrees_with_the_interval(stopped):
    spread = Spread(2, 1, 600, 3, stopped)
    assert spread.p_value(-spread.margin(tests=20)) == pytest.approx(0.05 / 20)
    assert spread.p_value(0) == 1 and spread.p_value(1e99) < 1e-20
    assert Spread(0, 1, 600, 3, False).p_value(3) == pytest.approx(2 * stats.t.sf(3, 2))


def test_copies_of_a_text_are_one_piece_of_evidence():
    gains = by_text(np.arange(600) < 100, np.arange(600) // 20)
    assert gains.mean() == pytest.approx(1 / 6)
    assert p_value(gains[None]) == pytest.approx(2 / 2**5)


def test_a_lead_that_one_much_copied_text_makes_against_all_others_is_not_significant():
    assert p_value(np.array([[1000.0] + [-1.0] * 100])) == 1
