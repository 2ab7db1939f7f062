"""Choosing among the methods of a repair, and intervals that allow for that choice.

The method that wins on the sample has often been lucky there. So the low ends hold for all methods
at once that could have won (locally simultaneous inference, Zrnic and Fithian 2024). Luck only
raises a winner's score, so the high ends are the usual ones.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sweep.questions.repair.record import Method, Outcome
from sweep.stats.intervals import Interval, Z, paired, share, wilson

ENOUGH_ROWS = 50
"""A sample with fewer checked rows is too small to compare remedies, or to draw a curve."""

# A few rows won are mostly luck, so what is usually better starts ahead. With a normal prior on the
# difference between two methods, that lead is a number of rows whatever the sample's size.
_ROWS_BEHIND = {"relabel": 0, "none": 4, "fix": 4, "prune": 7, "checked-only": 8}
_ROWS_BEHIND_IN_A_SMALL_SAMPLE = {"relabel": 5}  # from so few rows, it harms as often as it helps
_ROWS_BEHIND_FIRST_MODEL = 2
_COULD_HAVE_WON = 3  # standard errors behind the winner
_SIMULATIONS = 10_000


@dataclass(frozen=True)
class Contest:
    """Each method's cross-fitted predictions for the sample, beside the true labels."""

    predictions: Mapping[Method, pd.Series]
    truth: pd.Series  # by row, and missing where a row was skipped
    baseline: Method
    eligible: Collection[Method]  # those that may be chosen
    first_model: str

    @cached_property
    def winner(self) -> Method:
        """The method of the best expected accuracy, whether or not its lead is proven."""
        return max(self._eligible, key=self._merit)

    def right(self, method: Method) -> NDArray[np.int64]:
        """Give 1 for each checked row that the method has right, and else 0."""
        return self._right[method]

    def outcome(self, method: Method) -> Outcome:
        before = share(int(self.right(self.baseline).sum()), self._filled, self._skipped)
        after, gain = self._accuracy(method), self._gain(method)
        return Outcome(**dict(method), before=before, after=after, gain=gain)

    def _accuracy(self, method: Method) -> Interval:
        hits = int(self.right(method).sum())
        low = wilson(hits, len(self.truth), self._z_of_accuracy)[0]
        return replace(share(hits, self._filled, self._skipped), low=low)

    def _gain(self, method: Method) -> Interval:
        """A skipped row on which the two differ is lost at the low end, and won at the high end."""
        if method == self.baseline:
            return Interval(estimate=0, low=0, high=0)
        changes = self.right(method) - self.right(self.baseline)
        skipped = self.truth.index[self.truth.isna()]
        unknown = self.predictions[method][skipped] != self.predictions[self.baseline][skipped]
        estimate, rows = changes.mean(), np.arange(len(self.truth))
        low = paired(np.append(changes, -unknown.astype(int)), rows, self._z_of_gain).low
        high = paired(np.append(changes, unknown), rows).high
        return Interval(estimate, min(estimate, low), max(estimate, high))

    def _merit(self, method: Method) -> int:
        behind = _ROWS_BEHIND_FIRST_MODEL * (method.model != self.first_model)
        priors = _ROWS_BEHIND | (
            _ROWS_BEHIND_IN_A_SMALL_SAMPLE if self._filled < ENOUGH_ROWS else {}
        )
        return int(self.right(method).sum()) - priors[method.remedy] - behind

    @cached_property
    def _rivals(self) -> list[Method]:
        """The winner, and the methods that another sample might have put first."""

        def is_near(method: Method) -> bool:
            differing = np.count_nonzero(self.right(method) - self.right(self.winner))
            behind = self._merit(self.winner) - self._merit(method)
            return bool(behind <= _COULD_HAVE_WON * np.sqrt(differing))

        return list(filter(is_near, self._eligible))

    @cached_property
    def _z_of_accuracy(self) -> float:
        return simultaneous_z([self.right(method) for method in self._rivals])

    @cached_property
    def _z_of_gain(self) -> float:
        return simultaneous_z([self.right(x) - self.right(self.baseline) for x in self._rivals])

    @cached_property
    def _right(self) -> dict[Method, NDArray[np.int64]]:
        return {method: right_rows(x, self.truth) for method, x in self.predictions.items()}

    @property
    def _eligible(self) -> list[Method]:
        return [method for method in self.predictions if method in self.eligible]

    @property
    def _filled(self) -> int:
        return int(self.truth.count())

    @property
    def _skipped(self) -> int:
        return len(self.truth) - self._filled


def right_rows(predicted: pd.Series, truth: pd.Series) -> NDArray[np.int64]:
    """Give 1 or 0 for each row that has a true label."""
    known = truth.dropna()
    return np.asarray(predicted.reindex(known.index).to_numpy() == known.to_numpy(), np.int64)


def simultaneous_z(samples: Sequence[NDArray[np.int64]]) -> float:
    """Give the number of standard errors that none of these means exceeds, 97.5% of the time.

    The samples are of the same rows. The more alike they are, the nearer this is to 1.96.
    """
    varied = [each for each in samples if each.std()]
    if len(varied) < 2:
        return Z
    random = np.random.default_rng(0)
    errors = random.multivariate_normal(np.zeros(len(varied)), np.corrcoef(varied), _SIMULATIONS)
    return max(Z, float(np.quantile(errors.max(1), 0.975)))
