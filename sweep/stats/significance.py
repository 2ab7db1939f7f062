"""Whether a gap between two accuracies on one test set is more than chance."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.fft import next_fast_len
from scipy.special import stdtr

from sweep.stats.intervals import holm

RightByText = Callable[[str], NDArray[np.float64]]
"""Given the key of a score, gives `by_text` of whether each test row was predicted rightly."""

_SIGNIFICANT = 0.05
_WEIGHTS = 16  # the sign test sorts the documents' gaps into this many sizes


@dataclass(frozen=True)
class Comparison:
    """How far the best entry of a ranking is ahead of another one, and whether that is chance."""

    other: str
    points: float  # of accuracy, and never below 0
    seeds: int  # how many seeds both entries have
    p_value: float  # corrected for every pair in the ranking

    @property
    def is_significant(self) -> bool:
        """Whether the gap is more than chance, at the 5% level."""
        return self.points > 0 and self.p_value < _SIGNIFICANT


def by_text(values: NDArray[np.bool_], copies: NDArray[np.integer]) -> NDArray[np.float64]:
    """Add up the rows of each text, and scale the sums so that their mean is that of the rows.

    Copies are right or wrong together, so the tests below take them all for one document.
    """
    sums = np.bincount(copies, values)[np.bincount(copies) > 0]
    return np.asarray(sums * (len(sums) / len(values)), np.float64)


def compare_with_best(
    means: dict[str, float], by_document: Callable[[str], dict[int, NDArray[np.float64]]]
) -> tuple[Comparison, ...]:
    """Test the first entry of `means`, which is the highest, against each of the others.

    `by_document` gives, for each of an entry's seeds, what each test document adds to its mean.
    The first entry was chosen by these same scores, so Holm's correction counts all pairs.
    """
    first, *others = means
    own = by_document(first) if others else {}
    seeds, p_values = [], []
    for other in others:
        gaps = np.array([own[seed] - x for seed, x in by_document(other).items() if seed in own])
        seeds.append(len(gaps))
        p_values.append(p_value(gaps) if len(gaps) and gaps.mean() > 0 else 1.0)
    corrected = holm(p_values + [1.0] * math.comb(len(others), 2))
    return tuple(
        Comparison(other, round(100 * (means[first] - means[other]), 9), count, p)
        for other, count, p in zip(others, seeds, corrected, strict=False)
    )


def are_significant(differences: Sequence[NDArray[np.float64]]) -> list[bool]:
    """Test several sets of paired differences, with Holm's correction for their number."""
    return [p < _SIGNIFICANT for p in holm([p_value(each) for each in differences])]


def p_value(gaps: NDArray[np.float64]) -> float:
    """Test paired differences, with a row for each seed and a column for each document, against 0.

    The gap must pass an exact test over documents and, with several seeds, a t test over both.
    """
    exact = _sign_test(gaps.mean(0))
    return max(exact, _t_test(gaps)) if len(gaps) > 1 else exact


def _sign_test(gaps: NDArray[np.float64]) -> float:
    """Give the chance of so uneven a sum if the sign of each document's gap were a coin's toss.

    Larger gaps weigh more. Where all have one size, this is McNemar's exact test.
    """
    gaps = gaps[np.abs(gaps) > 1e-12]
    if not len(gaps):
        return 1.0
    weights = np.rint(_WEIGHTS * np.abs(gaps) / np.abs(gaps).max()).astype(int).clip(1)
    weights //= np.gcd.reduce(weights)
    if (weights @ np.sign(gaps)) * gaps.sum() <= 0:
        return 1.0  # the gap is that of a few texts with many copies, and the rest go against it
    # The distribution of a sum of independent terms is a product of their Fourier transforms.
    size = next_fast_len(int(weights.sum()) + 1, real=True)
    angles = -2j * np.pi * np.fft.rfftfreq(size)
    transform = np.ones(len(angles), complex)
    for weight, count in zip(*np.unique(weights, return_counts=True), strict=True):
        transform *= ((1 + np.exp(weight * angles)) / 2) ** count
    smaller_side = min(weights[gaps > 0].sum(), weights[gaps < 0].sum())
    return float(np.clip(2 * np.fft.irfft(transform, size)[: smaller_side + 1].sum(), 0, 1))


def _t_test(gaps: NDArray[np.float64]) -> float:
    """The variance is that of resampling both seeds and documents, in closed form.

    Satterthwaite's degrees of freedom allow for how few the seeds are, as resampling would not.
    """
    means = [each for each in (gaps.mean(0), gaps.mean(1)) if len(each) > 1]
    parts = [(each.var(ddof=1) / len(each), len(each) - 1) for each in means]
    if (variance := sum(part for part, _ in parts)) < 1e-18:
        return 0.0  # every gap is the same, which leaves the decision to the sign test
    freedom = variance**2 / sum(part**2 / degrees for part, degrees in parts)
    return float(2 * stdtr(freedom, -abs(gaps.mean()) / math.sqrt(variance)))
