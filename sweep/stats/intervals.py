"""Intervals and corrections that know nothing of studies."""

import math
from collections.abc import Iterable, Sequence
from statistics import fmean, stdev

import numpy as np
from numpy.typing import NDArray
from pydantic.dataclasses import dataclass
from scipy.special import ndtri, stdtrit

CHANCE = 0.05
"""How often an interval may miss, or a test may find a gap where there is none."""

CHANCE_IF_STOPPED = 0.02
"""What holds it to `CHANCE` if seeds were added until the intervals were narrow. That ends early
where the first seeds agree by luck, and a plain interval then misses one time in ten."""

Z = float(ndtri(0.975))
"""The standard errors on each side of a 95% interval."""


@dataclass(frozen=True)
class Interval:
    """A share of 1, or a difference of two, with its 95% interval."""

    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class Estimate:
    """A mean over seeds, with its uncertainty."""

    mean: float
    margin: float | None  # half the 95% t interval over seeds; None with one seed
    seeds: int

    @classmethod
    def of(cls, values: Iterable[float], stopped: bool = False) -> "Estimate | None":
        """Leave out the values that are NaN, and give None if no value is left."""
        found = [value for value in values if not math.isnan(value)]
        if len(found) < 2:
            return cls(found[0], None, 1) if found else None
        return cls(fmean(found), t_margin(stdev(found), len(found), stopped), len(found))


def t_margin(spread: float, seeds: int, stopped: bool = False) -> float:
    """Give half the 95% interval of a mean over seeds, from their standard deviation.

    `stopped` says that seeds were added until the interval was narrow.
    """
    chance = CHANCE_IF_STOPPED if stopped else CHANCE
    return float(stdtrit(seeds - 1, 1 - chance / 2) * spread / math.sqrt(seeds))


def wilson(hits: float, total: float, z: float = Z) -> tuple[float, float]:
    """Give Wilson's interval of a share, which by default is the 95% one."""
    middle, spread = hits + z**2 / 2, z * math.sqrt(hits * (total - hits) / total + z**2 / 4)
    low, high = ((middle + sign * spread) / (total + z**2) for sign in (-1, 1))
    return (low if hits else 0.0), (high if hits < total else 1.0)


def effective_rows(copies: NDArray[np.integer]) -> float:
    """Give the number of independent rows that would tell as much, by Kish's formula.

    `copies` has a number for each row, which the copies of one text share.
    """
    return len(copies) ** 2 / float(np.square(np.bincount(copies)).sum())


def share(hits: int, filled: int, skipped: int = 0) -> Interval:
    """Estimate a share from a random sample in which some rows were skipped.

    People skip the hard rows. So the low end counts every skipped row as a miss, and the high end
    counts every one as a hit.
    """
    total = filled + skipped
    return Interval(hits / filled, wilson(hits, total)[0], wilson(hits + skipped, total)[1])


def share_of(
    hits: NDArray[np.floating] | NDArray[np.bool_], copies: NDArray[np.integer]
) -> Interval:
    """Give the share of rows that are hits, where the copies of one text are one unit.

    A row's value may be its mean over several seeds. The interval is then a little too wide.
    """
    mean, rows = float(hits.mean()), effective_rows(copies)
    return Interval(mean, *wilson(mean * rows, rows))


def paired(differences: NDArray[np.number], copies: NDArray[np.integer], z: float = Z) -> Interval:
    """Give the mean of each row's difference between two scorings, after Bonett and Price (2012).

    They add one text that gains and one that loses. Without those two, a file in which no row
    changes would give an interval of no width. The copies of one text are one unit.
    """
    usual_size = len(copies) / effective_rows(copies)
    sums = np.append(np.bincount(copies, differences), [usual_size, -usual_size])
    sizes = np.append(np.bincount(copies), [usual_size, usual_size])
    middle = sums.sum() / sizes.sum()
    margin = z * np.linalg.norm(sums - middle * sizes) / sizes.sum()
    return Interval(float(differences.mean()), *np.clip([middle - margin, middle + margin], -1, 1))


def z_for_largest_of(count: int) -> float:
    """Widen `Z` by Bonferroni's rule, for a difference that is the largest of so many."""
    return float(ndtri(1 - 0.025 / count))


def sampling_margin(accuracy: float, documents: float) -> float:
    """Give half the 95% interval of an accuracy that was measured on so many documents."""
    low, high = wilson(accuracy * documents, documents)
    return (high - low) / 2


def holm(p_values: Sequence[float]) -> list[float]:
    """Correct p-values for having made several tests, by Holm's method."""
    corrected, highest = [0.0] * len(p_values), 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        corrected[place] = highest = min(
            1.0, max(highest, (len(p_values) - rank) * p_values[place])
        )
    return corrected
