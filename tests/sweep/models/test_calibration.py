"""Probabilities and promises of precision, on scores whose chance of being right is known."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from sweep.models.calibration import Calibration
from sweep.stats.probabilities import calibrated


def sample(right, scores=None, **more):
    scores = -np.arange(len(right)) if scores is None else scores
    return Calibration(scores=[*scores], right=[*map(bool, right)], probabilities=(), **more)


def test_a_promise_takes_the_rows_that_an_exact_test_needs_and_says_how_many_are_lacking():
    needed = int(np.ceil(np.log(0.025) / np.log(0.95)))
    assert sample([1] * needed).least_score(0.95) == -np.inf
    assert sample([1] * (needed - 1)).least_score(0.95) == np.inf
    assert sample([1] * 20, rows_left=needed - 20).route(0.95).more_rows == needed - 20


@pytest.mark.parametrize(
    ("right", "more", "obstacle"),
    [
        ([1] * 20, {"rows_left": 51}, "small file"),
        (([1] * 24 + [0]) * 16, {"rows_left": 1600}, "small file"),
        (([1] * 14 + [0]) * 27, {}, "too close"),
        ([1, 1, 1, 0] * 50, {}, "too low"),
        ([1, 1, 1, 0] * 50, {"skipped": 50}, "open rows"),
    ],
)
def test_no_number_of_rows_is_advised_that_the_file_lacks_or_chance_decides(right, more, obstacle):
    route = sample(right, **more).route(0.95)
    assert (route.share, route.obstacle, route.more_rows) == (0, obstacle, None)


def test_the_rows_that_are_advised_keep_the_promise_if_they_are_as_often_right():
    right = ([1] * 29 + [0]) * 100
    more = sample(right[:200]).route(0.92).more_rows
    assert sample(right[: 200 + more]).route(0.92).share > 0


def test_the_highest_promise_is_the_exact_bound_in_whole_percent():
    assert sample([1] * 50).best_promise == np.floor(100 * 0.025 ** (1 / 50)) / 100
    assert sample([1, 0] * 50).best_promise is None


def test_a_marked_fall_in_the_share_that_is_routed_is_a_loss():
    before, after, alike = (sample([1] * x + [0] * (400 - x)) for x in (310, 200, 300))
    fall = before.fall_to(after)
    assert fall.before - fall.after > 0.27 and fall.after > 0.5
    assert not before.fall_to(alike) and not after.fall_to(before)


def test_copies_and_tied_scores_promise_no_more_than_they_show():
    assert sample([1] * 200, worth=0.2).least_score(0.95) == np.inf
    assert sample([1] * 150 + [0] * 50, scores=[1] * 200).least_score(0.95) == np.inf
    assert sample([1] * 150 + [0] * 50).least_score(0.95) < -100


@pytest.mark.parametrize("errors", [np.full(200, 0.105), np.linspace(0, 0.4, 200)])
def test_a_promise_is_broken_in_at_most_one_sample_of_twenty(errors):
    random, broken = np.random.default_rng(0), 0
    for right in random.random((400, 200)) > errors:
        routed = errors[-np.arange(200) >= sample(right).least_score(0.9)]
        broken += len(routed) and routed.mean() > 0.1
    assert broken <= 0.05 * 400


def test_the_highest_promise_holds_although_the_sample_chose_it():
    errors, broken = np.linspace(0.03, 0.2, 200), 0
    for right in np.random.default_rng(0).random((150, 200)) > errors:
        best = (found := sample(right)).best_promise
        broken += errors[-np.arange(200) >= found.least_score(best)].mean() > 1 - best
    assert broken <= 0.05 * 150


def test_probabilities_are_the_true_ones_on_any_scale_of_scores():
    random = np.random.default_rng(0)
    scores = pd.Series(random.normal(size=4000))
    true = expit(1 + 1.5 * scores)
    right = (random.random(4000) < true)[:1000]
    assert (calibrated(scores, right) - true).abs().mean() < 0.03
    assert calibrated(np.exp(9 * scores), right).equals(calibrated(scores, right))
    assert calibrated(-scores, right).nunique() == 1
