"""Each method's true scores, with intervals that allow for the choice among them.

The method that wins on the sample has often been lucky there. So the low ends hold for all methods
at once that could have won (locally simultaneous inference, Zrnic and Fithian 2024). Luck only
raises a winner's score, so the high ends are the usual ones.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import bdtr

from sweep.questions.repair.choice import Contest
from sweep.questions.repair.record import Change, ClassScores, Method, Outcome
from sweep.stats.intervals import Interval, Z, effective_rows, paired, share_of, wilson
from sweep.stats.metrics import weighted_f1

_SIMULATIONS = 10_000
_LEAST_FALL, _BY_CHANCE = 0.2, 0.07  # of a class's recall. Four rows lost and none won will do.
# The F1 of a class that has n rows in the sample is too low by up to about this over n + 2. It may
# be as much lower again, since the fold that scores such a row also holds out its class's answers.
_F1_BIAS = 0.25


@dataclass(frozen=True)
class _MacroF1:
    """A method's mean F1 over the classes that the sample holds."""

    estimate: float
    by_row: NDArray[np.float64]  # each checked row's part in its error, by the delta method
    # One more row would move a rare class's F1 far, which that class's own few rows may not show.
    steps: NDArray[np.float64]

    @classmethod
    def of(cls, truth: NDArray[np.intp], predicted: NDArray[np.intp], classes: int) -> "_MacroF1":
        """Classes are numbers. The number `classes` stands for any other label, and has no F1."""
        terms, by_row = weighted_f1(truth, predicted, np.append(np.ones(classes) / classes, 0))
        either = np.bincount(np.append(truth, predicted[predicted != truth]), minlength=classes)
        return cls(float(terms.sum()), by_row, 1 / (either[:classes] + 2) / classes)


@dataclass(frozen=True)
class Estimates:
    """Reads the figures of a contest's methods from their predictions for the sample."""

    contest: Contest
    classes: Sequence[str]  # all that are known, in the sample or not

    def outcome(self, method: Method) -> Outcome:
        baseline = self.contest.baseline
        macro_f1 = None
        if len(self._in_sample):
            macro_f1 = Change(
                before=self._macro_f1(baseline, Z),
                after=self._macro_f1(method, self._z_of_f1[0]),
                gain=self._macro_f1_gain(method),
            )
        return Outcome(
            **dict(method),
            before=self._accuracy(baseline, Z),
            after=self._accuracy(method, self._z_of_accuracy[0]),
            gain=self._gain(method),
            macro_f1=macro_f1,
        )

    def of_class(self, name: str, method: Method) -> ClassScores:
        """Compare the method with the baseline on one class."""
        is_true, copies = (self._truth == name).to_numpy(), self._units[: len(self._truth)]
        old, new = (self._predicted[x] == name for x in (self.contest.baseline, method))
        before, after = (share_of(is_true[x], copies[x]) if x.any() else None for x in (old, new))
        scores = ClassScores(precision_before=before, precision_after=after)
        if not (rows := int(is_true.sum())):
            return scores
        changes = new[is_true].astype(int) - old[is_true]
        recall = Change(
            before=share_of(old[is_true], copies[is_true]),
            after=share_of(new[is_true], copies[is_true]),
            gain=paired(changes, copies[is_true]),
        )
        # A class that was predicted far too often rightly loses some recall, and its F1 rises.
        old_f1, new_f1 = (2 * x[is_true].sum() / (rows + x.sum()) for x in (old, new))
        by_text = np.bincount(copies[is_true], changes)
        is_clear = bdtr((by_text > 0).sum(), np.count_nonzero(by_text), 0.5) < _BY_CHANCE
        falls = bool(is_clear and changes.mean() <= -_LEAST_FALL and new_f1 < old_f1)
        return scores.model_copy(update={"in_sample": rows, "recall": recall, "falls": falls})

    def _accuracy(self, method: Method, z_of_low: float) -> Interval:
        """A skipped row is a miss at the low end, and a hit at the high end."""
        hits, rows = int(self.contest.right(method).sum()), effective_rows(self._units)
        worth, filled = rows / len(self._units), len(self._truth)
        low, _ = wilson(hits * worth, rows, z_of_low)
        _, high = wilson(min((hits + len(self._skipped)) * worth, rows), rows)
        return Interval(hits / filled, low, 1.0 if hits == filled else high)

    def _gain(self, method: Method) -> Interval:
        """A skipped row on which the two differ is lost at the low end, and won at the high end."""
        if method == (baseline := self.contest.baseline):
            return Interval(estimate=0, low=0, high=0)
        changes = self.contest.right(method) - self.contest.right(baseline)
        estimate, rows, unknown = changes.mean(), self._units, self._unknown(method)
        low = paired(np.append(changes, -unknown), rows, self._z_of_accuracy[1]).low
        high = paired(np.append(changes, unknown), rows).high
        return Interval(estimate, min(estimate, low), max(estimate, high))

    def _macro_f1(self, method: Method, z_of_low: float) -> Interval:
        """A class that the sample lacks counts as 0 at the low end."""
        f1, skipped = self._f1[method], len(self._skipped) / len(self._units)
        error = self._error(f1.by_row, f1.steps)
        bias = _F1_BIAS * f1.steps.sum()
        least = min(f1.estimate, (f1.estimate + bias) * len(self._in_sample) / len(self.classes))
        low, high = least - z_of_low * error - skipped, f1.estimate + 2 * bias + Z * error + skipped
        return Interval(f1.estimate, max(low, 0), min(high, 1))

    def _macro_f1_gain(self, method: Method) -> Interval:
        if method == self.contest.baseline:
            return Interval(estimate=0, low=0, high=0)
        old, new = self._f1[self.contest.baseline], self._f1[method]
        error = self._error(new.by_row - old.by_row, np.append(old.steps, new.steps))
        gain, unknown = new.estimate - old.estimate, self._unknown(method).sum() / len(self._units)
        low, high = gain - self._z_of_f1[1] * error - unknown, gain + Z * error + unknown
        return Interval(gain, max(low, -1), min(high, 1))

    def _error(self, by_row: NDArray[np.float64], steps: NDArray[np.float64]) -> float:
        by_text = np.bincount(self._units[: len(by_row)], by_row)
        return float(np.linalg.norm(np.append(by_text, steps)))

    @cached_property
    def _z_of_accuracy(self) -> tuple[float, float]:
        return self._z_of(self.contest.right)

    @cached_property
    def _z_of_f1(self) -> tuple[float, float]:
        return self._z_of(lambda method: self._f1[method].by_row)

    def _z_of(self, by_row: Callable[[Method], NDArray[np.number]]) -> tuple[float, float]:
        """Give the standard errors down to the low end of a score, and of its gain."""
        scores, before = list(map(by_row, self.contest.rivals)), by_row(self.contest.baseline)
        return simultaneous_z(scores), simultaneous_z([each - before for each in scores])

    @cached_property
    def _f1(self) -> dict[Method, _MacroF1]:
        count = len(self._in_sample)

        def numbered(labels: ArrayLike) -> NDArray[np.intp]:
            return np.asarray(self._in_sample.get_indexer(labels) % (count + 1))

        return {
            method: _MacroF1.of(numbered(self._truth), numbered(predicted), count)
            for method, predicted in self._predicted.items()
        }

    @cached_property
    def _predicted(self) -> dict[Method, NDArray[np.object_]]:
        rows = self._truth.index
        return {name: x.reindex(rows).to_numpy() for name, x in self.contest.predictions.items()}

    def _unknown(self, method: Method) -> NDArray[np.int64]:
        """Give 1 for each skipped row on which the method differs from the baseline."""
        old, new = (self.contest.predictions[x] for x in (self.contest.baseline, method))
        return np.asarray(old[self._skipped] != new[self._skipped], int)

    @cached_property
    def _units(self) -> NDArray[np.intp]:
        """A number that the copies of a text share, for the checked rows and then the skipped."""
        rows = self._truth.index.append(self._skipped)
        return np.asarray(self.contest.copies[rows].factorize()[0])

    @cached_property
    def _truth(self) -> pd.Series:
        return self.contest.truth.dropna()

    @cached_property
    def _skipped(self) -> pd.Index:
        return self.contest.truth.index[self.contest.truth.isna()]

    @cached_property
    def _in_sample(self) -> pd.Index:
        return pd.Index(self.classes).intersection(self._truth.unique())


def simultaneous_z(samples: Sequence[NDArray[np.number]]) -> float:
    """Give the number of standard errors that none of these means exceeds, 97.5% of the time.

    The samples are of the same rows. The more alike they are, the nearer this is to 1.96.
    """
    varied = [each for each in samples if each.std()]
    if len(varied) < 2:
        return Z
    random = np.random.default_rng(0)
    errors = random.multivariate_normal(np.zeros(len(varied)), np.corrcoef(varied), _SIMULATIONS)
    return max(Z, float(np.quantile(errors.max(1), 0.975)))
