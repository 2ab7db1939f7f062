from itertools import product

import numpy as np
import pytest
from scipy import stats

from sweep.stats.significance import by_text, p_value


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


def test_copies_of_a_text_are_one_piece_of_evidence():
    gains = by_text(np.arange(600) < 100, np.arange(600) // 20)
    assert gains.mean() == pytest.approx(1 / 6)
    assert p_value(gains[None]) == pytest.approx(2 / 2**5)


def test_a_lead_that_one_much_copied_text_makes_against_all_others_is_not_significant():
    assert p_value(np.array([[1000.0] + [-1.0] * 100])) == 1
