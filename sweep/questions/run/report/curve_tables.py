"""Tables with a row for each level of each curve, for the report and the terminal."""

from collections.abc import Callable, Sequence

from sweep.pages.table import Table, with_margin
from sweep.questions.run.noise_kind import NoiseRates
from sweep.questions.run.points import CurvePoint
from sweep.stats.intervals import Estimate

_Columns = dict[str, list[str]]  # the cells under each heading


def accuracies(points: Sequence[CurvePoint]) -> Table:
    """Give every score but those at several test levels, which `by_test_level` shows."""
    return _table(_places(points), _estimates(points, _own_level, 3) | _baselines(points))


def by_test_level(points: Sequence[CurvePoint]) -> Table:
    """Give the `noisy` scores of the curves that are tested at other levels than their own."""
    points = [point for point in points if point.by_test_level]
    return _table(_places(points), _estimates(points, _test_levels, 3))


def every_level(points: Sequence[CurvePoint]) -> Table:
    """Give all that is known of each point of one kind of noise."""
    places = _places(points)
    places.pop("noise", None)
    columns = {"seeds": [_seeds(point) for point in points]}
    columns |= _estimates(points, lambda point: _own_level(point) | _test_levels(point), 3)
    columns |= _baselines(points)
    columns |= _estimates(points, lambda point: {"slope": point.slope} if point.slope else {}, 2)
    columns |= _estimates(points, _gains, 1)
    return _table(places, columns)


def noise_rates(rates: Sequence[NoiseRates]) -> Table:
    """Give each rate as measured and, in brackets, as asked for. Rates that stay 0 are left out."""
    names = list(
        dict.fromkeys(
            name
            for each in rates
            for name, rate in each.measured.items()
            if rate or each.asked.get(name)
        )
    )

    def cell(each: NoiseRates, name: str) -> str:
        measured = f"{each.measured[name]:.1%}" if name in each.measured else "unknown"
        return f"{measured} ({each.asked[name]:.1%})" if name in each.asked else measured

    rows = [[x.dataset, f"{x.level:g}", *(cell(x, name) for name in names)] for x in rates if names]
    return Table(["dataset", "level", *(name.replace("_", " ") for name in names)], rows, names=1)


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
    return {f"gain over {line}": gain for line, gain in point.gains.items()}


def _baselines(points: Sequence[CurvePoint]) -> _Columns:
    return {"baseline": ["" if p.baseline is None else f"{p.baseline:.3f}" for p in points]}


def _seeds(point: CurvePoint) -> str:
    finished = point.seeds - point.unfinished
    return f"{finished} of {point.seeds}" if point.unfinished else str(point.seeds)
