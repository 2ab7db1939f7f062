"""Score against level, for the points of one kind of noise. A dataset is a row of panels."""

from collections.abc import Sequence

from sweep.pages import colours
from sweep.questions.run.points import CurvePoint
from sweep.questions.run.report.drawing import (
    NOT_IN_LEGEND,
    Drawing,
    finish_lines,
    panels,
    plot_line,
    show_panel,
)
from sweep.questions.run.report.line_styles import HOLLOW, evaluation_style, model_style
from sweep.study.schema import ReferenceFigure

_MOST_BANDS = 5  # in one panel. More would hide the lines


def draw_curves(points: Sequence[CurvePoint]) -> Drawing:
    """Draw a panel for each model, and a line for each evaluation."""
    datasets, models = _datasets_and_models(points)
    lines = list(dict.fromkeys(line for point in points for line in point.scores))
    with panels(len(datasets), len(models)) as (figure, grid):
        for (dataset, model), curve in _curves(points).items():
            axes = grid[datasets.index(dataset), models.index(model)]
            show_panel(axes, dataset, model)
            for line in curve[0].scores:
                plot_line(axes, curve, line, label=line, **evaluation_style(line, lines))
        return finish_lines(figure, grid, points, "accuracy")


def draw_models(
    points: Sequence[CurvePoint],
    measure: str,
    reference: Sequence[ReferenceFigure],
    all_models: Sequence[str],
) -> Drawing:
    """Draw a panel for each evaluation and a line for each model, as Malykh and Lyalin do.

    A model's colour is set by its place in `all_models`, which are those of the whole report.
    """
    datasets, models = _datasets_and_models(points)
    lines = list(dict.fromkeys(line for point in points for line in point.scores))
    few = len(models) <= _MOST_BANDS
    with panels(len(datasets), len(lines), (3.3, 2.9) if few else (4.5, 5)) as (figure, grid):
        for (dataset, model), curve in _curves(points).items():
            style = model_style(all_models.index(model))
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
                        *zip(*theirs, strict=True), label=NOT_IN_LEGEND, lw=0.8, **style | HOLLOW
                    )
                    grid[-1, -1].plot([], "o", color=colours.GREY, label="reference", **HOLLOW)
        return finish_lines(figure, grid, points, measure)


def _datasets_and_models(points: Sequence[CurvePoint]) -> tuple[list[str], list[str]]:
    datasets, models = zip(*_curves(points), strict=True)
    return list(dict.fromkeys(datasets)), list(dict.fromkeys(models))


def _curves(points: Sequence[CurvePoint]) -> dict[tuple[str, str], list[CurvePoint]]:
    curves: dict[tuple[str, str], list[CurvePoint]] = {}
    for point in points:
        curves.setdefault((point.dataset, point.model), []).append(point)
    return curves
