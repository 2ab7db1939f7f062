"""How many clean training rows score the same as some dirty ones."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sweep.stats.intervals import Interval
from sweep.stats.significance import Spread

_STEPS = 200  # between two sizes


def clean_rows_worth(
    dirty: NDArray[np.float64],
    clean: NDArray[np.float64],
    sizes: Sequence[int],
    stopped: bool = False,
) -> Interval:
    """Read a dirty score off the clean learning curve, whose `sizes` rise.

    `dirty` has a row for each seed and a column for each test document, and `clean` has such a
    table for each size. The interval holds every size whose score a paired test cannot tell from
    the dirty one, so a flat or uneven curve only widens it.

    Nothing is extrapolated: 0 stands for anything below the smallest size, and infinity for
    anything above the largest. One seed gives the interval from 0 to infinity.
    """
    gaps = dirty - clean
    _, seeds, documents = gaps.shape
    places = np.linspace(0, len(sizes) - 1, _STEPS * (len(sizes) - 1) + 1)
    mixes = np.clip(1 - np.abs(places[:, None] - np.arange(len(sizes))), 0, 1)
    gap, run = mixes @ gaps.mean((1, 2)), np.asarray(sizes, float)

    # Counting the places that the dirty rows beat also settles a curve that crosses them twice.
    beaten = int((gap > 0).sum())
    estimate = math.inf if beaten == len(gap) else beaten and np.exp(mixes[beaten] @ np.log(run))
    if seeds < 2 or documents < 2:
        return Interval(estimate, 0, math.inf)

    def variance(means: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray((mixes @ np.cov(means) * mixes).sum(1) / means.shape[1])

    by_documents = variance(gaps.mean(1)) + 2 / documents**2  # as in `Spread.of`
    margin = Spread(by_documents, variance(gaps.mean(2)), documents, seeds, stopped).margin()
    # Between two sizes the score may be anything from linear in 1 / size to linear in the size.
    # Each end takes the shape that puts it furthest out, and the last place that is ruled out.
    lows, highs = np.append(0, 1 / (mixes @ (1 / run))), np.append(mixes @ run, math.inf)
    too_few = np.cumprod(gap > margin).sum()
    too_many = np.cumprod((gap < -margin)[::-1]).sum()
    return Interval(estimate, round(lows[too_few], 6), round(highs[-1 - too_many], 6))
