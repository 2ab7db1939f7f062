"""How large a gap between two scores on one test set is, and whether it is more than chance."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.fft import next_fast_len
from scipy.optimize import brentq
from scipy.special import ndtr, stdtrit

from sweep.stats.intervals import CHANCE, CHANCE_IF_STOPPED, Interval, holm

ScoreByText = Callable[[str], NDArray[np.float64]]
"""Given the key of a score, gives `by_text` of what each test row adds to it."""

BySeed = Mapping[int, NDArray[np.float64]]
"""For each seed, what each test document adds to a mean score."""

_WEIGHTS = 16  # the sign test sorts the documents' gaps into this many sizes
_MANY_GAPS = 100  # of the largest size. A sum of unequal gaps that varies more is as good as normal
_LEAST_P = 1e-30  # a smaller p-value is given as this
_MORE_SEEDS = np.array([*range(1, 11), 12, 15, 20, 25, 30, 40, 50, 70, 100, 150, 200, 500, 1000])


@dataclass(frozen=True)
class Spread:
    """How much a mean gap would vary if both the seeds and the test documents were drawn again.

    The two variances may be arrays, for several gaps at once.
    """

    by_documents: Any
    by_seeds: Any
    documents: int
    seeds: Any
    stopped: bool  # seeds were added until the intervals were narrow

    @classmethod
    def of(cls, gaps: NDArray[np.float64], stopped: bool = False) -> Self:
        """`gaps` has a row for each seed and a column for each document.

        One document that gains and one that loses are added, after Bonett and Price (2012), or a
        gap that rests on a handful of documents would look certain.
        """
        (seeds, documents), by_document = gaps.shape, gaps.mean(0)
        added = 2 * ((np.abs(by_document).max() or 1) / documents) ** 2
        variance = _variance_of_mean(by_document) + added
        return cls(variance, _variance_of_mean(gaps.mean(1)), documents, seeds, stopped)

    def margin(self, tests: int = 1) -> Any:
        """Give half the 95% interval, or of a wider one that holds for so many tests at once."""
        return self._margin_at(self._chance / tests)

    def p_value(self, gap: float) -> float:
        """Give the chance at which the interval would end at 0."""

        def excess(log_chance: float) -> float:
            return float(abs(gap) / self._margin_at(math.exp(log_chance)) - 1)

        least, most = math.log(_LEAST_P), math.log(0.999 * self._chance / CHANCE)
        if excess(most) <= 0:
            return 1.0
        found = least if excess(least) >= 0 else brentq(excess, least, most)
        return math.exp(found) * CHANCE / self._chance

    def lacks_seeds(self, gap: float, tests: int) -> bool:
        """Whether the test set is large enough to show this gap, but the seeds are too few."""
        return bool(replace(self, by_seeds=0).margin(tests) < abs(gap) <= self.margin(tests))

    @property
    def _chance(self) -> float:
        return CHANCE_IF_STOPPED if self.stopped else CHANCE

    def _margin_at(self, chance: float) -> Any:
        """Banerjee's (1961) margin joins those of two t intervals, over documents and over seeds.

        It holds whichever varies more. Satterthwaite's is narrower, but trusts seeds that agree by
        luck: of 20 tests on three seeds, one would be false in up to a fifth of all studies.
        """
        parts = (self.by_documents, self.documents), (self.by_seeds, self.seeds)
        return np.hypot(*(stdtrit(np.maximum(n - 1, 1), chance / 2) * np.sqrt(x) for x, n in parts))


@dataclass(frozen=True)
class Need:
    """What it would take to show a gap that may be chance, if it is as large as it looks."""

    seeds: int | None  # more of them. None if the test set is too small for any number
    may_grow: bool  # more seeds may find that the gap is large enough after all

    @classmethod
    def of(cls, gaps: NDArray[np.float64], tests: int, stopped: bool = False) -> Self:
        """The number of seeds is the least that has a chance of 80%."""
        now, gap = Spread.of(gaps, stopped), abs(gaps.mean())
        seeds = now.seeds + _MORE_SEEDS
        # What a document does in one seed only is in both variances, and more seeds shrink it.
        passing = (gaps - gaps.mean(0) - gaps.mean(1, keepdims=True)).var()
        passing = min(passing / (now.seeds - 1) / max(now.documents - 1, 1), now.by_documents)
        then = replace(
            now,
            by_documents=now.by_documents - passing * (1 - now.seeds / seeds),
            by_seeds=now.by_seeds * now.seeds / seeds,
            seeds=seeds,
        )
        luck = 0.84 * np.sqrt(then.by_seeds * (1 - now.seeds / seeds))
        margins = then.margin(tests)
        enough = _MORE_SEEDS[margins + luck < gap]
        is_seeds_fault = len(enough) and now.margin(tests) >= gap
        largest = gap + stdtrit(now.seeds - 1, 1 - CHANCE / 2) * math.sqrt(now.by_seeds)
        may_grow = bool(largest > margins[-1] and now.by_seeds > 1e-18)
        return cls(int(enough[0]) if is_seeds_fault else None, may_grow)


@dataclass(frozen=True)
class Comparison:
    """How far one entry of a ranking is ahead of a later one, and whether that is chance."""

    first: str
    other: str
    points: float  # between the ranking's means, and never below 0
    gap: Interval | None  # on the seeds that these two share, if they share any
    seeds: int  # how many those are
    p_value: float  # corrected for every pair in the ranking
    need: Need | None = None  # for a lead that may be chance, and that has several seeds

    @property
    def is_significant(self) -> bool:
        """Whether the first is ahead by more than chance, at the 5% level."""
        is_ahead = self.points > 0 and self.gap is not None and self.gap.estimate > 0
        return is_ahead and self.p_value < CHANCE


def by_text(values: NDArray[np.float64], copies: NDArray[np.integer]) -> NDArray[np.float64]:
    """Add up the rows of each text, and scale the sums so that their mean is that of the rows.

    Copies are right or wrong together, so the tests below take them all for one document.
    """
    sums = np.bincount(copies, values)[np.bincount(copies) > 0]
    return np.asarray(sums * (len(sums) / len(values)), np.float64)


def compare_all(
    means: Mapping[str, float], by_document: Mapping[str, BySeed], stopped: bool = False
) -> tuple[Comparison, ...]:
    """Test every pair of `means`, which has the highest first, with Holm's correction.

    The pairs of the first entry come first.
    """
    found = []
    for first, other in combinations(means, 2):
        gaps, gap, p = gaps_between(by_document[first], by_document[other]), None, 1.0
        if len(gaps):
            spread, mean = Spread.of(gaps, stopped), float(gaps.mean())
            gap = Interval(mean, mean - spread.margin(), mean + spread.margin())
            p = _p_value(gaps, spread)
        points = round(100 * (means[first] - means[other]), 9)
        found.append(Comparison(first, other, points, gap, len(gaps), p))
    corrected = holm([each.p_value for each in found])
    undecided = sum(p >= CHANCE for p in corrected)  # by which Holm's method divides next

    def finished(pair: Comparison, p: float) -> Comparison:
        need = None
        if p >= CHANCE and pair.seeds > 1 and pair.points and pair.gap and pair.gap.estimate > 0:
            gaps = gaps_between(by_document[pair.first], by_document[pair.other])
            need = Need.of(gaps, undecided, stopped)
        return replace(pair, p_value=p, need=need)

    return tuple(map(finished, found, corrected))


def compare_with_best(
    means: Mapping[str, float], by_document: Callable[[str], BySeed], stopped: bool = False
) -> tuple[Comparison, ...]:
    """Give the pairs of the first entry. It was chosen by these scores, so all pairs count."""
    return compare_all(means, {x: by_document(x) for x in means}, stopped)[: len(means) - 1]


def gaps_between(first: BySeed, other: BySeed) -> NDArray[np.float64]:
    """Give a row for each seed that both have, and a column for each document."""
    return np.array([own - other[seed] for seed, own in first.items() if seed in other])


def p_value(gaps: NDArray[np.float64], stopped: bool = False) -> float:
    """Test paired differences, with a row for each seed and a column for each document, against 0.

    The gap must pass a sign test over documents and, with several seeds, a t test over both.
    """
    return _p_value(gaps, Spread.of(gaps, stopped))


def _p_value(gaps: NDArray[np.float64], spread: Spread) -> float:
    by_signs = _sign_test(gaps.mean(0))
    return max(by_signs, spread.p_value(gaps.mean())) if len(gaps) > 1 else by_signs


def _sign_test(gaps: NDArray[np.float64]) -> float:
    """Give the chance of so uneven a sum if the sign of each document's gap were a coin's toss.

    Larger gaps weigh more. Where all have one size, this is McNemar's exact test. The gaps are
    rounded to a few sizes, and the sum of those that round to 0 is taken to be normal.
    """
    gaps = gaps[np.abs(gaps) > 1e-12]
    if not len(gaps):
        return 1.0
    gaps = gaps * (_WEIGHTS / np.abs(gaps).max()) * (np.sign(gaps.sum()) or 1)
    rounded = np.rint(gaps).astype(int)
    small, weights = gaps[rounded == 0], np.abs(rounded[rounded != 0])
    step = np.gcd.reduce(weights)
    if np.ptp(np.abs(gaps)) > 1e-9 and gaps @ gaps > _MANY_GAPS * _WEIGHTS**2:
        return float(2 * ndtr(-max(gaps.sum() - step, 0) / np.linalg.norm(gaps)))
    # The distribution of a sum of independent terms is a product of their Fourier transforms.
    size = next_fast_len(int(weights.sum() // step) + 1, real=True)
    angles = -2j * np.pi * np.fft.rfftfreq(size)
    transform = np.ones(len(angles), complex)
    for weight, count in zip(*np.unique(weights // step, return_counts=True), strict=True):
        transform *= ((1 + np.exp(weight * angles)) / 2) ** count
    sums = 2 * step * np.arange(size) - weights.sum()
    # Rounding moves the sum, so the smaller of the true and the rounded sum is the one tested.
    beyond = sums - min(rounded.sum() + small.sum(), gaps.sum()) + 1e-6
    chances = ndtr(beyond / max(float(np.linalg.norm(small)), 1e-9))
    return float(np.clip(2 * np.fft.irfft(transform, size) @ chances, 0, 1))


def _variance_of_mean(values: NDArray[np.float64]) -> float:
    return float(values.var(ddof=1) / len(values)) if len(values) > 1 else 0.0
