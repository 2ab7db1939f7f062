"""The results averaged over seeds: a point for each level of each curve, and tables of those."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd

from sweep.pages.table import Table, with_margin
from sweep.questions.run.curves import Averaging, on_test_set
from sweep.stats.intervals import Estimate

_Columns = dict[str, list[str]]  # the cells under each heading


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
    baseline: float | None  # the score of always guessing one class
    slope: Estimate | None  # the change in the clean score since level 0, divided by the level
    gains: dict[str, Estimate | None]  # clean minus each cross-validation, in points
    seeds: int
    unfinished: int  # how many of those seeds lack a score


def points_of(table: pd.DataFrame, measure: str = "accuracy") -> list[CurvePoint]:
    """Average one column of the results. Differences are taken within each seed first."""
    points = []
    for (dataset, model, noise), curve in table.groupby(["dataset", "model", "noise"], sort=False):
        rows, mean = _with_lines(curve), Averaging.of(curve)
        lines = list(rows["line"].unique())
        scores = rows.pivot(index=["level", "seed"], columns="line", values=measure)
        has_slopes = "clean" in lines and (rows["level"] == 0).any()
        validations = [line for line in lines if line.startswith("dirty") and "clean" in lines]
        has_test_levels = (curve["test_level"].fillna(curve["level"]) != curve["level"]).any()
        for level, at_level in curve.groupby("level"):
            here = scores.loc[level]
            slope = None
            if level and has_slopes:
                slope = mean.difference((here["clean"] - scores.loc[0.0]["clean"]) / level)
            tested = at_level.groupby("test_level")[measure] if has_test_levels else ()
            point = CurvePoint(
                dataset=dataset,
                model=model,
                noise=noise,
                level=level,
                scores={line: mean.score(here[line]) for line in lines},
                by_test_level={test_level: mean.score(own) for test_level, own in tested},
                baseline=_baseline(at_level),
                slope=slope,
                gains={
                    line: mean.difference(100 * (here["clean"] - here[line]))
                    for line in validations
                },
                seeds=len(here),
                unfinished=at_level.loc[at_level["status"] != "done", "seed"].nunique(),
            )
            points.append(point)
    return points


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


def by_level(points: Sequence[CurvePoint]) -> Table:
    """Give every score but those at several test levels, which `by_test_level` shows."""
    return _table(_places(points), _estimates(points, _own_level, 3) | _baselines(points))


def by_test_level(points: Sequence[CurvePoint]) -> Table:
    """Give the `noisy` scores of the curves that are tested at other levels than their own."""
    points = [point for point in points if point.by_test_level]
    return _table(_places(points), _estimates(points, _test_levels, 3))


def every_level(points: Sequence[CurvePoint], metric: str) -> Table:
    """Give all that is known of each point of one kind of noise."""
    places = _places(points)
    places.pop("noise", None)
    columns = {"seeds": [_seeds(point) for point in points]}
    scores = _estimates(points, lambda point: _own_level(point) | _test_levels(point), 3)
    columns |= {f"{metric}, {line}": cells for line, cells in scores.items()}
    columns |= _baselines(points)
    columns |= _estimates(points, lambda point: {"slope": point.slope} if point.slope else {}, 2)
    columns |= _estimates(points, _gains, 1)
    return _table(places, columns)


def _table(places: _Columns, figures: _Columns) -> Table:
    columns = places | figures
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return Table(list(columns), rows, names=len(places.keys() - {"level"}))


def _places(points: Sequence[CurvePoint]) -> _Columns:
    """The noise and the level are left out where no noise is added."""
    columns = {"dataset": [p.dataset for p in points], "model": [p.model for p in points]}
    has_several = len({point.noise for point in points}) > 1
    if has_several or any(point.level or point.by_test_level for point in points):
        columns |= {"noise": [p.noise for p in points], "level": [f"{p.level:g}" for p in points]}
    return columns


def _estimates(
    points: Sequence[CurvePoint],
    by_heading: Callable[[CurvePoint], dict[str, Estimate | None]],
    digits: int,
) -> _Columns:
    """Give a column for each heading that any point has. It is blank for the other points."""
    every = [by_heading(point) for point in points]
    return {
        heading: [with_margin(each[heading], digits) if heading in each else "" for each in every]
        for heading in dict.fromkeys(heading for each in every for heading in each)
    }


def _own_level(point: CurvePoint) -> dict[str, Estimate | None]:
    return {
        line: score
        for line, score in point.scores.items()
        if not (point.by_test_level and line.startswith("noisy"))
    }


def _test_levels(point: CurvePoint) -> dict[str, Estimate | None]:
    return {f"noisy at {level:g}": score for level, score in point.by_test_level.items()}


def _gains(point: CurvePoint) -> dict[str, Estimate | None]:
    return {f"gain over {line}, points": gain for line, gain in point.gains.items()}


def _baselines(points: Sequence[CurvePoint]) -> _Columns:
    return {"baseline": ["" if p.baseline is None else f"{p.baseline:.3f}" for p in points]}


def _seeds(point: CurvePoint) -> str:
    finished = point.seeds - point.unfinished
    return f"{finished} of {point.seeds}" if point.unfinished else str(point.seeds)
