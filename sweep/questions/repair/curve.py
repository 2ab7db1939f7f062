"""What more checking would buy: accuracy against rows checked, measured and then extrapolated."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sweep.questions.repair.record import CurvePoint, Outcome
from sweep.stats.intervals import Interval, Z, share

_FIRST_ROWS = 10  # from about this many checked rows on, each doubling adds the same


@dataclass(frozen=True)
class CheckingCurve:
    """One method's score on the sample, as it learns from more and more of the answers."""

    right: Mapping[int, NDArray[np.int64]]  # 1 for each right row, by the answers of a fit
    skipped: int
    now: int  # the number of all answers, which only the saved model learns from

    def allowing_for_all_answers(self, outcome: Outcome) -> Outcome:
        """Raise the high ends by what the answers that each fold left out are expected to add."""
        more = self._slope * (_scaled(self.now) - _scaled(max(self.right)))
        ends = {"after": outcome.after, "gain": outcome.gain}
        raised = {
            name: replace(each, high=min(each.high + more, 1))
            for name, each in ends.items()
            if each
        }
        return outcome.model_copy(update=raised)

    def points(self, last: Interval, most: int) -> tuple[CurvePoint, ...]:
        """Give the measured points, and those at twice and four times the answers so far.

        `last` is the accuracy at the last measured point. No point lies beyond `most` rows.
        """
        *fewer, size = sorted(self.right)
        further = sorted({min(2 * self.now, most), min(4 * self.now, most)} - {self.now})
        return (
            *map(self._measured, fewer),
            CurvePoint(checked=size, accuracy=last),
            *(self._extrapolated(each, last) for each in further),
        )

    def _measured(self, size: int) -> CurvePoint:
        right = self.right[size]
        return CurvePoint(checked=size, accuracy=share(int(right.sum()), len(right), self.skipped))

    def _extrapolated(self, size: int, last: Interval) -> CurvePoint:
        """The low end is that of the last measured point, since more answers may add nothing."""
        margin = Z * self._slopes.std(ddof=1) / math.sqrt(len(self._slopes))
        slope = min(self._slope, self._recent_slope)
        from_last, from_now = (_scaled(size) - _scaled(x) for x in (max(self.right), self.now))
        above = math.hypot(last.high - last.estimate, margin * from_last)
        middle = min(last.estimate + slope * from_last, 1)
        accuracy = Interval(estimate=middle, low=last.low, high=min(middle + above, 1))
        gain = middle - min(last.estimate + slope * (from_last - from_now), 1)
        return CurvePoint(checked=size, accuracy=accuracy, extrapolated=True, gain=gain)

    @property
    def _slope(self) -> float:
        return max(float(self._slopes.mean()), 0)

    @property
    def _recent_slope(self) -> float:
        """The first answers often undo a habit at once. That jump says nothing of later ones."""
        later = {size: right.mean() for size, right in self.right.items() if size}
        if len(later) < 2:
            return 0
        return max(float(np.polyfit(list(map(_scaled, later)), list(later.values()), 1)[0]), 0)

    @cached_property
    def _slopes(self) -> NDArray[np.float64]:
        """Each row has a line of its own, so the rows' spread gives the error of the mean slope."""
        return np.polyfit(list(map(_scaled, self.right)), list(self.right.values()), 1)[0]


def _scaled(checked: int) -> float:
    return math.log(_FIRST_ROWS + checked)
