"""Which of several settings is best, and what a choice among them costs.

The highest of several scores is partly luck (the winner's curse), so both answers are ranges.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sweep.stats.intervals import CHANCE, paired, z_for_largest_of
from sweep.stats.significance import p_value


def may_be_best(scores: NDArray[np.float64], places: int, stopped: bool = False) -> list[int]:
    """Give the settings that the highest does not beat by more than chance.

    `scores` has what each document adds to a score, by setting, seed and document. Asked at so
    many `places`, all answers hold the truly best setting at once in 95% of studies: it is lost
    only if one of the others beats it in a one-sided test, and Bonferroni's rule counts those.
    """
    highest, tests = scores[scores.mean((1, 2)).argmax()], places * (len(scores) - 1) / 2
    beaten = (p_value(highest - own, stopped) * tests < CHANCE for own in scores)
    return [setting for setting, is_beaten in enumerate(beaten) if not is_beaten]


def cost_of_choosing(
    scores: NDArray[np.float64], chosen: Sequence[int], places: int
) -> tuple[float, float]:
    """Give an interval of how far the settings `chosen`, one for each seed, are behind the best.

    It is about these seeds' models, on new test rows. The intervals at so many `places` all hold at
    once in 95% of studies. The low end allows for the best being any of the settings.
    """
    gaps = (scores - scores[chosen, np.arange(len(chosen))]).mean(1)
    texts, low, high = np.arange(gaps.shape[1]), 0.0, 0.0
    for own in (x for setting, x in enumerate(gaps) if set(chosen) != {setting}):
        low = max(low, paired(own, texts, z_for_largest_of(places * len(gaps))).low)
        high = max(high, paired(own, texts, z_for_largest_of(places)).high)
    return low, high
