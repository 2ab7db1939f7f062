"""Score against level, for the points of one kind of noise. A dataset is a row of panels."""

from collections.abc import Sequence
from typing import Any

from sweep.analysis.points import CurvePoint
from sweep.report.study.drawing import (
    NOT_IN_LEGEND,
    Drawing,
    finish_lines,
    line_style,
    panels,
    plot_line,
    show_panel,
)
from sweep.study.schema import ReferenceFigure

# In this order clean is orange and dirty is blue, as in Figure 1 of Apostolova and Kreek.
_USUAL_LINES = ("clean", "dirty-cv", "noisy", "dirty-cv-grouped", "original")
_OFTEN_ON_ANOTHER = ("dirty-cv-grouped", "original")
_OPEN: Any = {"linestyle": ":", "fillstyle": "none", "ms": 6}
_MOST_BANDS = 5  # in one panel. More would hide the lines


def draw_curves(points: Sequence[CurvePoint]) -> Drawing:
    """Draw a panel for each model, and a line for each evaluation."""
    datasets, models = _datasets_and_models(points)
    lines = list(dict.fromkeys([*_USUAL_LINES, *(line for p in points for line in p.scores)]))
    with panels(len(datasets), len(models)) as (figure, grid):
        for (dataset, model), curve in _curves(points).items():
            axes = grid[datasets.index(dataset), models.index(model)]
            show_panel(axes, dataset, model)
            for line in curve[0].scores:
                style = line_style(lines.index(line)) | (_OPEN if line in _OFTEN_ON_ANOTHER else {})
                plot_line(axes, curve, line, label=line, **style)
        return finish_lines(figure, grid, points, "accuracy")


def draw_models(
    points: Sequence[CurvePoint], measure: str, reference: Sequence[ReferenceFigure]
) -> Drawing:
    """Draw a panel for each evaluation and a line for each model, as Malykh and Lyalin do."""
    datasets, models = _datasets_and_models(points)
    lines = list(dict.fromkeys(line for point in points for line in point.scores))
    few = len(models) <= _MOST_BANDS
    with panels(len(datasets), len(lines), (3.3, 2.9) if few else (4.5, 5)) as (figure, grid):
        for (dataset, model), curve in _curves(points).items():
            style = line_style(models.index(model))
            for line in curve[0].scores:
                axes = grid[datasets.index(dataset), lines.index(line)]
                show_panel(axes, dataset, line)
                plot_line(axes, curve, line, band=few, label=model, **style)
                place = (dataset, model, curve[0].noise, line)
                theirs = sorted(
                    (each.level, getattr(each, measure))
                    for each in reference
                    if (each.dataset, each.model, each.noise, each.evaluation) == place
                    and getattr(each, measure) is not None
                )
                if theirs:
                    axes.plot(
                        *zip(*theirs, strict=True), label=NOT_IN_LEGEND, lw=0.8, **style | _OPEN
                    )
                    grid[-1, -1].plot([], "o", color="#666666", label="reference", **_OPEN)
        return finish_lines(figure, grid, points, measure)


def _datasets_and_models(points: Sequence[CurvePoint]) -> tuple[list[str], list[str]]:
    datasets, models = zip(*_curves(points), strict=True)
    return list(dict.fromkeys(datasets)), list(dict.fromkeys(models))


def _curves(points: Sequence[CurvePoint]) -> dict[tuple[str, str], list[CurvePoint]]:
    curves: dict[tuple[str, str], list[CurvePoint]] = {}
    for point in points:
        curves.setdefault((point.dataset, point.model), []).append(point)
    return curves
