"""Comparing kinds of noise at an equal measured rate.

A level means something else to each kind, so losses at one level cannot be compared. Nothing here
is interpolated: only levels that were run are set side by side.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

_NEAR = 1.1  # two rates count as equal if the higher is at most this many times the lower


@dataclass(frozen=True)
class Dose:
    """One kind of noise at one level: how much it changed, and what that cost."""

    noise: str
    level: float
    rate: float  # as measured, and above 0. Doses that are compared must measure the same thing
    loss: float

    def is_near(self, other: "Dose") -> bool:
        """Whether the two rates count as equal."""
        return max(self.rate, other.rate) <= _NEAR * min(self.rate, other.rate)

    def costs_more_than(self, other: "Dose") -> bool:
        """Whether this dose costs more, and having changed more cannot be the reason.

        Its rate must be lower or equal, and a slightly higher rate must not explain the gap.
        Whether the gap is beyond chance is for the caller to test.
        """
        is_fair = self.rate <= other.rate or (
            self.is_near(other) and self.loss * other.rate > other.loss * self.rate
        )
        return is_fair and self.loss > other.loss


def nearest_in_rate(doses: Sequence[Dose]) -> list[Dose]:
    """Choose one dose of each kind, with rates as equal as the levels allow. Costliest first.

    If several kinds have an equal rate, only those are given, at the highest rate that most kinds
    share. The losses play no part in the choice, so it does not bias a test of them.
    """

    def around(target: Dose) -> list[Dose]:
        farthest_first = sorted(doses, key=lambda x: -abs(math.log(x.rate / target.rate)))
        nearest = list({each.noise: each for each in farthest_first}.values())
        equal = [each for each in nearest if each.is_near(target) and each.rate >= target.rate]
        return equal if len(equal) > 1 else nearest

    def merit(chosen: list[Dose]) -> tuple[int, float]:
        low, high = min(x.rate for x in chosen), max(x.rate for x in chosen)
        return (len(chosen), low) if are_equal(chosen) else (0, low / high)

    chosen = max(map(around, doses), key=merit, default=[])
    return sorted(chosen, key=lambda each: (-each.loss, each.noise))


def are_equal(doses: Sequence[Dose]) -> bool:
    """Whether all of these rates count as equal."""
    return all(one.is_near(other) for one in doses for other in doses)
