"""Whether the best model's lead is more than the chance of seeds and of test documents."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.special import stdtr

from sweep.analysis.robustness import Curves
from sweep.analysis.statistics import holm
from sweep.store.store import Store


@dataclass(frozen=True)
class Lead:
    over: str
    points: float
    seeds: int  # that the two share
    p_value: float

    @property
    def is_real(self) -> bool:
        return self.points > 0 and self.p_value < 0.05


def compare_with_best(curves: Curves, store: Store) -> list[Lead]:
    """In area under the curve, over each other model. Holm's correction counts all pairs."""
    best, *others = curves.areas
    keys = curves.rows.set_index(["model", "seed", "noise", "level"])["score_keys"].to_dict()

    @lru_cache(maxsize=64)
    def right(key: str) -> NDArray[np.bool_]:
        rows = store.predictions([key], ["label", "predicted"])
        return np.asarray(pc.equal(rows["label"], rows["predicted"]))

    def areas(model: str) -> dict[int, NDArray[np.float64] | int]:
        """By seed, for each document."""
        return {
            seed: sum(x * right(keys[model, seed, *place]) for place, x in curves.weights.items())
            for seed in curves.complete.loc[model].index
        }

    own, found = areas(best) if others else {}, []
    for model in others:
        gaps = np.array([own[seed] - each for seed, each in areas(model).items() if seed in own])
        found.append(
            Lead(model, 100 * gaps.mean(), len(gaps), p_value(gaps))
            if len(gaps)
            else Lead(model, 0, 0, 1)
        )
    other_pairs = [1.0] * math.comb(len(others), 2)
    corrected = holm([*(lead.p_value for lead in found), *other_pairs])
    return [replace(lead, p_value=p) for lead, p in zip(found, corrected, strict=False)]


def p_value(gaps: NDArray[np.float64]) -> float:
    """Of paired differences by seed and document, against a mean of 0.

    The variance is that of resampling both, in closed form. Student's t, with Satterthwaite's
    degrees of freedom, allows for how few the seeds are, which resampling them would not.
    """
    means = [each for each in (gaps.mean(0), gaps.mean(1)) if len(each) > 1]
    parts = [(each.var(ddof=1) / len(each), len(each) - 1) for each in means]
    if (variance := sum(part for part, _ in parts)) < 1e-18:
        return 1.0  # too few documents to show any spread
    freedom = variance**2 / sum(part**2 / degrees for part, degrees in parts)
    return float(2 * stdtr(freedom, -abs(gaps.mean()) / math.sqrt(variance)))
