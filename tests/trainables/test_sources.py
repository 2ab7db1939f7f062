"""Learning which source to trust for what."""

import numpy as np
from scipy.sparse import csr_array

from trainables.remedies.base import CheckedRows
from trainables.remedies.sources import source_chances

RANDOM = np.random.default_rng(0)
TRUTH, CHECKED = RANDOM.integers(4, size=2000), np.arange(200)


def noisy(accuracy):
    return np.where(RANDOM.random(2000) < accuracy, TRUTH, RANDOM.integers(4, size=2000))


def one_hot(*sources):
    return np.stack([each[:, None] == np.arange(4) for each in sources], 1).astype(np.float32)


def chances(votes, answers=TRUTH[CHECKED]):
    checked = CheckedRows(CHECKED[: len(answers)], answers)
    return source_chances(csr_array(votes.reshape(2000, -1)), checked, 4)


def accuracy(scores):
    return (scores.argmax(1) == TRUTH)[200:].mean()


def test_one_good_source_outweighs_three_that_err_together():
    bad = noisy(0.3)
    votes = one_hot(bad, bad, bad, noisy(0.9))
    assert accuracy(votes.sum(1)) < 0.5 and accuracy(chances(votes)) > 0.9


def test_a_source_that_mistakes_one_class_for_another_or_is_silent_on_it_still_tells_it():
    swapped, silent = np.array([0, 2, 1, 0])[TRUTH], np.where(TRUTH == 3, -1, 0)
    assert accuracy(chances(one_hot(swapped, silent))) == 1


def test_equal_sources_do_as_well_as_their_vote_and_with_no_answers_are_one():
    votes = one_hot(*(noisy(0.5) for _ in range(5)))
    assert accuracy(chances(votes)) > accuracy(votes.sum(1)) - 0.01
    chosen = chances(votes, TRUTH[:0]).argmax(1)
    assert (votes.sum(1)[np.arange(2000), chosen] == votes.sum(1).max(1)).all()


def test_a_checked_rows_chances_do_not_show_its_answer():
    votes = one_hot(*(np.where(RANDOM.random(2000) < 0.1, noisy(0), -1) for _ in range(100)))
    assert (chances(votes).argmax(1) == TRUTH)[CHECKED].mean() < 0.4
