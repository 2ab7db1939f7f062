"""Means over seeds with t intervals, and the slopes and gains that follow from the curves."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

import pandas as pd
from scipy.special import ndtri, stdtrit


@dataclass(frozen=True)
class Estimate:
    mean: float
    margin: float | None  # half the 95% t interval over seeds; None with one seed
    seeds: int

    @classmethod
    def of(cls, values: Iterable[float]) -> "Estimate | None":
        found = [value for value in values if not math.isnan(value)]
        if len(found) < 2:
            return cls(found[0], None, 1) if found else None
        margin = stdtrit(len(found) - 1, 0.975) * stdev(found) / math.sqrt(len(found))
        return cls(fmean(found), float(margin), len(found))


@dataclass(frozen=True)
class CurvePoint:
    """One level of one curve."""

    dataset: str
    model: str
    noise: str
    level: float
    scores: dict[str, Estimate | None]  # by line; None where no seed has finished
    slope: Estimate | None  # of the clean score, from level 0
    gains: dict[str, Estimate | None]  # clean minus each cross-validation, in points
    rates: dict[str, float]  # as measured, the mean over seeds
    seeds: int
    unfinished: int  # of those seeds


def points_of(table: pd.DataFrame, measure: str = "accuracy") -> list[CurvePoint]:
    """Differences are taken within each seed, so that their intervals are paired."""
    rates = [name for name in table.columns if name.startswith("rate_")]
    points = []
    for (dataset, model, noise), every in table.groupby(["dataset", "model", "noise"], sort=False):
        rows = _with_lines(every)
        lines = list(rows["line"].unique())
        scores = rows.pivot(index=["level", "seed"], columns="line", values=measure)
        has_slopes = "clean" in lines and (rows["level"] == 0).any()
        validations = [line for line in lines if line.startswith("dirty") and "clean" in lines]
        for level, at_level in rows.groupby("level"):
            here = scores.loc[level]
            slope = None
            if level and has_slopes:
                slope = Estimate.of((here["clean"] - scores.loc[0.0]["clean"]) / level)
            measured = at_level[rates].mean().dropna()
            point = CurvePoint(
                dataset=dataset,
                model=model,
                noise=noise,
                level=level,
                scores={line: Estimate.of(here[line]) for line in lines},
                slope=slope,
                gains={
                    line: Estimate.of(100 * (here["clean"] - here[line])) for line in validations
                },
                rates={name.removeprefix("rate_"): rate for name, rate in measured.items()},
                seeds=len(here),
                unfinished=at_level.loc[at_level["status"] != "done", "seed"].nunique(),
            )
            points.append(point)
    return points


def wilson(hits: float, total: int) -> tuple[float, float]:
    """The 95% interval of a share."""
    z = float(ndtri(0.975))
    middle, spread = hits + z**2 / 2, z * math.sqrt(hits * (total - hits) / total + z**2 / 4)
    low, high = ((middle + sign * spread) / (total + z**2) for sign in (-1, 1))
    return (low if hits else 0.0), (high if hits < total else 1.0)


def sampling_margin(accuracy: float, documents: int) -> float:
    """The error that a test set's size alone brings."""
    low, high = wilson(accuracy * documents, documents)
    return (high - low) / 2


def holm(p_values: Sequence[float]) -> list[float]:
    corrected, highest = [0.0] * len(p_values), 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        corrected[place] = highest = min(
            1.0, max(highest, (len(p_values) - rank) * p_values[place])
        )
    return corrected


def _with_lines(curve: pd.DataFrame) -> pd.DataFrame:
    """`noisy` is one line if each level is tested at that level, and else one for each tested."""
    tested, alike = curve["test_level"].notna(), curve["test_level"] == curve["level"]
    if set(curve.loc[alike, "level"]) == set(curve.loc[tested, "level"]):
        return curve.assign(line=curve["evaluation"])[alike | ~tested]
    suffix = curve["test_level"].map(lambda level: f" at {level:g}")
    return curve.assign(line=curve["evaluation"] + suffix.where(tested, ""))
