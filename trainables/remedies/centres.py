"""What the texts' own structure says of their classes. It needs few checked rows, or none.

Each class has a centre, which starts from the class's name, its checked rows and the rows that
were given its label. Rows then join the centres that they are near, and move them, as in k-means.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from trainables.remedies.base import CheckedRows
from trainables.remedies.gaussian_process import Matrix

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_FOLDS = 3
_STEPS = 2
_NAME_ROWS = 2.5  # checked rows that a name is worth, if it points exactly at its class's rows
_GIVEN_ROWS = 0.3  # the n rows that were given a label are worth this times the root of n
_START_WEIGHT = 8  # of a centre's start, beside the rows that have joined it
_GIVEN_AT_FIRST, _GIVEN_LATER, _HABITS = 2, 0.4, 0.6  # the worth of a given label, in log odds
_UNSEEN_ROWS = 5  # with which the labeller's habits are smoothed
_EVENING_STEPS = 3


@dataclass(frozen=True)
class Space:
    """The rows and the class names as vectors of length 1, which may be sparse for the rows."""

    rows: Any
    names: Matrix  # all 0 for a name that says nothing
    neighbours: "csr_array"  # as `neighbour_means` gives them
    sharpness: float  # log odds for each standard deviation of the rows' likeness to the centres
    from_neighbours: float  # the share of a row's chances that it takes from them

    def centres(self, members: Matrix, names: float) -> Matrix:
        """Give a column for each class: its direction as seen from the mean of all rows."""
        weights = members.sum(0) + names * self.names.any(1).astype(np.float32)
        centres = self.rows.T @ members + names * self.names.T - np.outer(self._mean, weights)
        return np.asarray(centres / (np.linalg.norm(centres, axis=0) + 1e-6))

    def likeness(self, centres: Matrix) -> Matrix:
        likeness = self.rows @ centres - self._mean @ centres
        likeness -= likeness.mean(1, keepdims=True)
        return np.asarray(likeness / (likeness.std() or 1))

    @cached_property
    def _mean(self) -> Matrix:
        return np.asarray(self.rows.mean(0), np.float32).ravel()


def centre_chances(space: Space, given: Matrix, checked: CheckedRows) -> Matrix:
    """Estimate each row's chance of being in each class, without the row's own answer.

    `given` has a 1 for each row's given label. Every checked row must have a class.
    """
    # Names such as "17" or "type3" point nowhere near their rows, and so get no weight.
    agreement = (space.centres(given, 0) * space.centres(0 * given, 1)).sum(0)
    names = _NAME_ROWS * max(float(agreement.sum()) / max(given.any(0).sum(), 1), 0)
    chances, own = np.zeros_like(given), np.zeros_like(given[checked.rows])
    folds = np.arange(len(checked)) % _FOLDS
    for fold in range(_FOLDS):
        found = _clustered(space, given, checked.take(folds != fold), float(names))
        own[folds == fold] = found[checked.rows[folds == fold]]
        chances += found / _FOLDS
    chances[checked.rows] = own
    return chances


def _clustered(space: Space, given: Matrix, checked: CheckedRows, names: float) -> Matrix:
    from scipy.special import softmax

    answers = np.eye(given.shape[1], dtype=np.float32)[checked.labels]
    shares = class_shares(given.sum(0), answers[checked.most_typical].sum(0))
    start = given * (_GIVEN_ROWS / np.sqrt(np.maximum(given.sum(0), 1)))
    start[checked.rows] = answers
    centres, odds = space.centres(start, names), _GIVEN_AT_FIRST * given
    for steps_left in reversed(range(_STEPS)):
        chances = _evened(softmax(space.sharpness * space.likeness(centres) + odds, axis=1), shares)
        chances[checked.rows] = answers
        chances += space.from_neighbours * (space.neighbours @ chances - chances)
        chances = _evened(chances, shares)
        if steps_left:
            chances[checked.rows] = answers
            centres = space.centres(chances + _START_WEIGHT * start, _START_WEIGHT * names)
            habits = given.T @ chances + _UNSEEN_ROWS * given.mean(0)[:, None] + 1e-3
            odds = _HABITS * given @ np.log(habits / habits.sum(0)) + _GIVEN_LATER * given
    return chances


def class_shares(given: Matrix, checked: Matrix) -> Matrix:
    """Estimate each class's true share, from how many given labels and checked rows it has.

    The shares may be near even, near those of the given labels, or far from both. Each such
    Dirichlet prior counts as far as it explains the checked rows.
    """
    from scipy.special import gammaln, softmax

    classes, as_given = len(given), (given + 0.5) / (given + 0.5).sum()
    means = [(1 - part) / classes + part * as_given for part in (0, 0.25, 0.5, 0.75, 0.9, 1)]
    priors = np.vstack([np.outer(classes * np.geomspace(0.3, 100, 8), mean) for mean in means])
    after = priors + checked
    evidence = (gammaln(after) - gammaln(priors)).sum(1)
    evidence += gammaln(priors.sum(1)) - gammaln(after.sum(1))
    return np.asarray(softmax(evidence) @ (after / after.sum(1, keepdims=True)), np.float32)


def _evened(chances: Matrix, shares: Matrix) -> Matrix:
    """Scale the classes until they have about these shares of the rows (Sinkhorn's method)."""
    scales, chances = np.ones_like(shares), chances + np.float32(1e-9)
    for _ in range(_EVENING_STEPS):
        scales = shares * len(chances) / (1 / (chances @ scales) @ chances)
    chances *= scales
    return np.asarray(chances / chances.sum(1, keepdims=True))
