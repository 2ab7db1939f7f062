"""Each method's true score, with intervals that allow for the choice among them.

The method that wins on the sample has often been lucky there. So the low ends hold for all methods
at once that could have won (locally simultaneous inference, Zrnic and Fithian 2024). Luck only
raises a winner's score, so the high ends are the usual ones.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sweep.questions.repair.choice import Contest
from sweep.questions.repair.record import Method, Outcome
from sweep.stats.intervals import Interval, Z, effective_rows, paired, wilson

_SIMULATIONS = 10_000


@dataclass(frozen=True)
class Estimates:
    """Reads the figures of a contest's methods from their predictions for the sample."""

    contest: Contest

    def outcome(self, method: Method) -> Outcome:
        before = self._accuracy(self.contest.baseline, Z)
        after, gain = self._accuracy(method, self._z_of_accuracy), self._gain(method)
        return Outcome(**dict(method), before=before, after=after, gain=gain)

    def _accuracy(self, method: Method, z_of_low: float) -> Interval:
        """A skipped row is a miss at the low end, and a hit at the high end."""
        hits, rows = int(self.contest.right(method).sum()), effective_rows(self._units)
        worth = rows / len(self.contest.truth)
        low, _ = wilson(hits * worth, rows, z_of_low)
        _, high = wilson(min((hits + self._skipped) * worth, rows), rows)
        return Interval(hits / self._filled, low, 1.0 if hits == self._filled else high)

    def _gain(self, method: Method) -> Interval:
        """A skipped row on which the two differ is lost at the low end, and won at the high end."""
        if method == self.contest.baseline:
            return Interval(estimate=0, low=0, high=0)
        changes = self.contest.right(method) - self.contest.right(self.contest.baseline)
        skipped = self.contest.truth.index[self.contest.truth.isna()]
        unknown = (
            self.contest.predictions[method][skipped]
            != self.contest.predictions[self.contest.baseline][skipped]
        )
        estimate, rows = changes.mean(), self._units
        low = paired(np.append(changes, -unknown.astype(int)), rows, self._z_of_gain).low
        high = paired(np.append(changes, unknown), rows).high
        return Interval(estimate, min(estimate, low), max(estimate, high))

    @cached_property
    def _z_of_accuracy(self) -> float:
        return simultaneous_z([self.contest.right(method) for method in self.contest.rivals])

    @cached_property
    def _z_of_gain(self) -> float:
        return simultaneous_z(
            [
                self.contest.right(x) - self.contest.right(self.contest.baseline)
                for x in self.contest.rivals
            ]
        )

    @cached_property
    def _units(self) -> NDArray[np.intp]:
        """`copies` for the checked rows, and then for the skipped ones."""
        rows = self.contest.truth.index[self.contest.truth.isna().to_numpy().argsort(kind="stable")]
        return np.asarray(self.contest.copies[rows].factorize()[0])

    @property
    def _filled(self) -> int:
        return int(self.contest.truth.count())

    @property
    def _skipped(self) -> int:
        return len(self.contest.truth) - self._filled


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
