"""The results table averaged over seeds: one point for each level of each curve."""

from dataclasses import dataclass

import pandas as pd

from sweep.stats.intervals import Estimate


@dataclass(frozen=True)
class CurvePoint:
    """One model's scores at one level of one kind of noise.

    A line is an evaluation as it is drawn, such as `clean` or `noisy at 0.1`. An estimate is None
    where no seed has finished.
    """

    dataset: str
    model: str
    noise: str
    level: float
    scores: dict[str, Estimate | None]  # by line
    by_test_level: dict[float, Estimate | None]  # `noisy`, if it is scored at other levels too
    baseline: float | None  # the accuracy of always guessing the commonest class
    slope: Estimate | None  # the change in the clean score since level 0, divided by the level
    gains: dict[str, Estimate | None]  # clean minus each cross-validation, in points
    rates: dict[str, float]  # the noise as measured. A rate that is not known is left out
    seeds: int
    unfinished: int  # how many of those seeds lack a score


def points_of(table: pd.DataFrame, measure: str = "accuracy") -> list[CurvePoint]:
    """Average one column of the results. Differences are taken within each seed first."""
    rates = [name for name in table.columns if name.startswith("rate_")]
    points = []
    for (dataset, model, noise), curve in table.groupby(["dataset", "model", "noise"], sort=False):
        rows = _with_lines(curve)
        lines = list(rows["line"].unique())
        scores = rows.pivot(index=["level", "seed"], columns="line", values=measure)
        has_slopes = "clean" in lines and (rows["level"] == 0).any()
        validations = [line for line in lines if line.startswith("dirty") and "clean" in lines]
        has_test_levels = (curve["test_level"].fillna(curve["level"]) != curve["level"]).any()
        for level, at_level in curve.groupby("level"):
            here = scores.loc[level]
            slope = None
            if level and has_slopes:
                slope = Estimate.of((here["clean"] - scores.loc[0.0]["clean"]) / level)
            tested = at_level.groupby("test_level")[measure] if has_test_levels else ()
            measured = at_level[rates].mean().dropna()
            point = CurvePoint(
                dataset=dataset,
                model=model,
                noise=noise,
                level=level,
                scores={line: Estimate.of(here[line]) for line in lines},
                by_test_level={test_level: Estimate.of(own) for test_level, own in tested},
                baseline=_baseline(at_level),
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


def on_test_set(rows: pd.DataFrame) -> pd.DataFrame:
    """Leave out the rows of cross-validation."""
    return rows[~rows["evaluation"].str.startswith("dirty")]


def _baseline(rows: pd.DataFrame) -> float | None:
    """Take the test set's baseline or, if only cross-validation was asked for, that of its rows."""
    tested = on_test_set(rows)
    found = Estimate.of((tested if len(tested) else rows).get("baseline", ()))
    return found.mean if found else None


def _with_lines(curve: pd.DataFrame) -> pd.DataFrame:
    """`noisy` is one line if each level is tested at that level, and else one per test level."""
    tested, alike = curve["test_level"].notna(), curve["test_level"] == curve["level"]
    if set(curve.loc[alike, "level"]) == set(curve.loc[tested, "level"]):
        return curve.assign(line=curve["evaluation"])[alike | ~tested]
    suffix = curve["test_level"].map(lambda level: f" at {level:g}")
    return curve.assign(line=curve["evaluation"] + suffix.where(tested, ""))
