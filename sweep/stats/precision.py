"""How many seeds a curve needs for its intervals to be as narrow as the user asked."""

import numpy as np
from numpy.typing import ArrayLike

from sweep.stats.intervals import t_margin

FIRST_SEEDS = 3


def seeds_to_add(scores: ArrayLike, until: float, most: int) -> int:
    """Say how many more seeds to run, or 0 if every interval is within `until` points.

    `scores` are shares of 1, with a row for each seed so far and a column for each point of the
    curve. A few seeds tell little of the spread, so one step at most doubles them. A curve that
    lacks a score gets no more seeds, since they would probably fail too.
    """
    table = np.asarray(scores, float)
    if (seeds := len(table)) < FIRST_SEEDS:
        return max(0, min(FIRST_SEEDS, most) - seeds)
    if np.isnan(table).any():
        return 0
    spread, limit = 100 * table.std(axis=0, ddof=1).max(), min(2 * seeds, most)
    enough = (n for n in range(seeds, limit) if t_margin(spread, n, stopped=True) <= until)
    return max(0, next(enough, limit) - seeds)
