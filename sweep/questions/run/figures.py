"""A study's figures: curves and heat maps, and the style and the saving that they share."""

import copy
import io
import math
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.patches import Rectangle
from matplotlib.text import Text
from matplotlib.transforms import Bbox
from rich.cells import cell_len

from sweep.pages import colours
from sweep.questions.run.points import CurvePoint, points_of
from sweep.stats.intervals import Estimate
from sweep.stats.metrics import WORDS
from sweep.study.schema import ReferenceFigure
from sweep.wording import printable, spelt

_AXIS_LABELS = WORDS | {"binary_f1": "F1 of the positive class"}
_NOT_IN_LEGEND = "_nolegend_"

_MOST_COLUMNS = 4
_MOST_RANKED = 8
_MOST_BARS = 5  # at one level of one panel. More would hide the marks
_INCHES_A_SQUARE = 0.42  # of a heat map
_LETTERS_AN_INCH = 14
_INCHES_A_LINE = 0.16
_MARGIN_INCHES = 0.1
_INCHES_OF_A_PHONE = 3.8
_LONGEST_LINE = 32  # letters
_STYLE: Any = {
    "text.parse_math": False,  # a $ in a user's name is a dollar
    "svg.fonttype": "none",  # the browser has fonts for every script
    "pdf.fonttype": 42,  # journals refuse Type 3
    "svg.hashsalt": "noisesweep",
    "font.size": 9,
    "lines.markersize": 4,
    "axes.titlesize": 10,
    "axes.titley": 1,  # where it would go anyway, after a slow search
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "grid.color": "#e8e8e8",
}
_SHADES = LinearSegmentedColormap.from_list("light greys", ["#fafafa", "#a8a8a8"])

# Evaluations and models share no colour, and each line has its own marker.
_HOLLOW: Any = {"linestyle": ":", "fillstyle": "none", "ms": 6}  # another line shows through it
_EVALUATIONS: dict[str, dict[str, Any]] = {
    "clean": {"color": colours.TRUE, "marker": "o"},
    "original": {"color": colours.TRUE, "marker": "D"} | _HOLLOW,
    "dirty-cv": {"color": colours.DIRTY, "marker": "s"},
    "dirty-cv-grouped": {"color": colours.DIRTY, "marker": "^"} | _HOLLOW,
}
_MARKERS = "osD^vPX*"  # one more than the models' colours, so that the pairs go on differing
_DASHES = ("-", "--", "-.", ":")


@dataclass(frozen=True)
class Drawing:
    """A finished figure. In each format, the same figure always gives the same bytes."""

    figure: Figure
    box: Bbox

    @classmethod
    def of(cls, figure: Figure) -> "Drawing":
        for text in figure.findobj(Text):
            text.set_text(printable(text.get_text(), keep="\n"))
        _choose_fonts(figure.findobj(Text))
        _make_room_for_long_names(figure)
        return cls(figure, _lay_out(figure))

    @cached_property
    def svg(self) -> bytes:
        return self._saved(format="svg", metadata={"Date": None})  # or no two would be the same

    @cached_property
    def pdf(self) -> bytes:
        return self._saved(format="pdf", metadata={"CreationDate": None})

    @cached_property
    def png(self) -> bytes:
        return self._saved(format="png", dpi=150)

    @cached_property
    def stacked(self) -> "Drawing":
        """The same panels one below another, for a phone."""
        if sum(axes.axison for axes in self.figure.axes) < 2:
            return self
        with _styled():
            figure = copy.deepcopy(self.figure)
            for axes in [each for each in figure.axes if not each.axison]:
                axes.remove()
            across = len({round(axes.get_position().x0, 2) for axes in figure.axes})
            width = max(self.box.width / across, _INCHES_OF_A_PHONE)
            figure.set_size_inches(width, 0.85 * across * self.box.height)  # one legend serves all
            figure.set_layout_engine("constrained")
            label, places = figure.axes[0].get_ylabel(), figure.add_gridspec(len(figure.axes))
            for number, axes in enumerate(figure.axes):
                axes.set(subplotspec=places[number], ylabel=label)
                axes.tick_params(labelleft=True)
            for note in figure.texts:
                note.set_text(note.get_text().replace(". ", ".\n"))
            if figure.legends:
                figure.legends.clear()
                add_legend(figure)
            return Drawing.of(figure)

    def _saved(self, **options: Any) -> bytes:
        with _styled():
            self.figure.savefig(saved := io.BytesIO(), bbox_inches=self.box, **options)
        return saved.getvalue()


def draw_curves(points: Sequence[CurvePoint], measure: str = "accuracy") -> Drawing:
    """Draw a panel for each model, and a line for each evaluation."""
    datasets, models = _datasets_and_models(_curves(points))
    lines = list(dict.fromkeys(line for point in points for line in point.scores))
    with panels(len(datasets), len(models)) as (figure, grid):
        for (dataset, model), curve in _curves(points).items():
            axes = grid[datasets.index(dataset), models.index(model)]
            show_panel(axes, dataset, model)
            for line in curve[0].scores:
                _plot_line(axes, curve, line, label=line, **_evaluation_style(line, lines))
        return _finish_lines(figure, grid, points, _AXIS_LABELS[measure])


def draw_models(
    points: Sequence[CurvePoint],
    measure: str,
    reference: Sequence[ReferenceFigure],
    all_models: Sequence[str],
) -> Drawing:
    """Draw a panel for each evaluation and a line for each model, as Malykh and Lyalin do.

    A model's colour is set by its place in `all_models`, which are those of the whole report.
    """
    datasets, models = _datasets_and_models(_curves(points))
    lines = list(dict.fromkeys(line for point in points for line in point.scores))
    few = len(models) <= _MOST_BARS
    with panels(len(datasets), len(lines), (3.3, 2.9) if few else (4.5, 5)) as (figure, grid):
        for (dataset, model), curve in _curves(points).items():
            style = model_style(all_models.index(model))
            for line in curve[0].scores:
                axes = grid[datasets.index(dataset), lines.index(line)]
                show_panel(axes, dataset, line)
                _plot_line(axes, curve, line, bars=few, label=model, **style)
                place = (dataset, model, curve[0].noise, line)
                theirs = sorted(
                    (each.level, getattr(each, measure))
                    for each in reference
                    if (each.dataset, each.model, each.noise, each.evaluation) == place
                    and getattr(each, measure, None) is not None
                )
                if theirs:
                    axes.plot(
                        *zip(*theirs, strict=True), label=_NOT_IN_LEGEND, lw=0.8, **style | _HOLLOW
                    )
                    grid[-1, -1].plot([], "o", color=colours.GREY, label="reference", **_HOLLOW)
        return _finish_lines(figure, grid, points, _AXIS_LABELS[measure])


def draw_noises(rows: pd.DataFrame, label: str, first: str | None) -> Drawing:
    """Draw one scenario's rows, with a panel for each of a few noises and a line for each model."""
    noises = sorted(rows["noise"].unique(), key=lambda each: each != first)[:_MOST_COLUMNS]
    models = list(rows["model"].unique())
    points = points_of(rows.assign(evaluation="score", test_level=np.nan), "score")
    with panels(1, len(noises), (3.3, 2.5)) as (figure, grid):
        for axes, noise in zip(grid[0], noises, strict=True):
            show_panel(axes, noise)
            for (_, model), curve in _curves([x for x in points if x.noise == noise]).items():
                style = model_style(models.index(model))
                _plot_line(axes, curve, "score", len(models) <= _MOST_BARS, label=model, **style)
        return _finish_lines(figure, grid, points, label)


def draw_ranking(means: Mapping[str, Estimate], label: str) -> Drawing:
    """Draw the highest of some means, each with its interval."""
    shown = sorted(means.items(), key=lambda pair: -pair[1].mean)[:_MOST_RANKED]
    with panels(1, 1, (5.5, 0.2 + 0.3 * len(shown))) as (figure, [[axes]]):
        axes.set_axis_on()
        for row, (_, each) in enumerate(shown):
            low, high = (np.clip(each.mean + x * (each.margin or 0), 0, 1) for x in (-1, 1))
            axes.hlines(-row, low, high, color=colours.TRUE, alpha=0.3, linewidth=5)
            axes.plot(each.mean, -row, "o", color=colours.TRUE)
        axes.set_yticks(-np.arange(len(shown)), [_wrapped(name) for name, _ in shown])
        bars = ". Bars: 95% intervals" * any(each.margin is not None for _, each in shown)
        axes.set(xlabel=label + bars, ylim=(0.5 - len(shown), 0.5))
        return Drawing.of(figure)


def draw_heat_maps(grids: Mapping[tuple[str, str], pd.DataFrame]) -> Drawing:
    """Draw the score by training level and test level, with a panel for each dataset and model."""
    datasets, models = _datasets_and_models(grids)
    size = _size_for(grids.values())
    with panels(len(datasets), len(models), size, shared=False) as (figure, axes):
        for (dataset, model), grid in grids.items():
            same_data = pd.concat(each for place, each in grids.items() if place[0] == dataset)
            panel = axes[datasets.index(dataset), models.index(model)]
            show_panel(panel, dataset, model)
            _heat_map(panel, grid, Normalize(same_data.min(axis=None), same_data.max(axis=None)))
        return Drawing.of(figure)


def draw_settings(
    grids: Mapping[tuple[str, ...], tuple[pd.DataFrame, pd.DataFrame]], parameter: str, metric: str
) -> Drawing:
    """Draw the first few grids of scores by value and level. With each come the squares to frame.

    A level's best value is darkest, or the fall from level to level would hide the values' gaps.
    """
    shown = dict(list(grids.items())[:_MOST_COLUMNS])
    with panels(1, len(shown), _size_for(x for x, _ in shown.values()), shared=False) as (
        figure,
        [row],
    ):
        for axes, (names, (grid, framed)) in zip(row, shown.items(), strict=True):
            show_panel(axes, *names)
            behind = grid - grid.max()
            axes.pcolormesh(behind, cmap=_SHADES, vmin=min(behind.min(axis=None), -0.02), vmax=0)
            _write_squares(axes, grid, framed)
            axes.set(xlabel="level", ylabel=_wrapped(parameter))
        figure.supxlabel(
            f"Test {metric}. Framed: may be the best at its level.", fontsize=8, color=colours.GREY
        )
        return Drawing.of(figure)


def draw_scores(grids: Mapping[str, pd.DataFrame], across: str, down: str, note: str) -> Drawing:
    """Draw grids of scores in one row, on one scale of grey. Their axes have names or levels."""
    scores, (width, height) = pd.concat(grids.values()), _size_for(grids.values())
    has_names = any(isinstance(name, str) for name in scores.columns)
    size = (width + 0.8 * has_names, height + 0.4 * has_names)
    with panels(1, len(grids), size, shared=False) as (figure, [row]):
        for axes, (name, grid) in zip(row, grids.items(), strict=True):
            show_panel(axes, name)
            axes.pcolormesh(
                grid, cmap=_SHADES, vmin=scores.min(axis=None), vmax=scores.max(axis=None)
            )
            _write_squares(axes, grid, grid > 1)
            axes.set(xlabel=_wrapped(across), ylabel=_wrapped(down))
            axes.yaxis.set_inverted(has_names)
            axes.tick_params(
                "x", rotation=30 * has_names, labelrotation_mode="xtick" if has_names else "default"
            )
        figure.supxlabel(note, fontsize=8, color=colours.GREY)
        return Drawing.of(figure)


def _size_for(grids: Iterable[pd.DataFrame]) -> tuple[float, float]:
    height, width = np.max([grid.shape for grid in grids], axis=0)
    return max(2.9, 0.9 + _INCHES_A_SQUARE * width), max(2, 0.7 + 0.7 * _INCHES_A_SQUARE * height)


def _heat_map(axes: Axes, grid: pd.DataFrame, scale: Normalize) -> None:
    axes.pcolormesh(grid, cmap=_SHADES, norm=scale)
    _write_squares(axes, grid, grid == grid.max())
    axes.set(xlabel="test level", ylabel="training level")


def _write_squares(axes: Axes, grid: pd.DataFrame, framed: pd.DataFrame) -> None:
    axes.grid(False)
    for (row, column), score in np.ndenumerate(grid):
        text = "×" if pd.isna(score) else f"{score:.3f}".removeprefix("0")
        weight = "bold" if framed.iat[row, column] else "normal"
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", size=8, weight=weight)
        if framed.iat[row, column]:
            axes.add_patch(Rectangle((column, row), 1, 1, fill=False, lw=1.8, clip_on=False))
    for axis, values in ((axes.xaxis, grid.columns), (axes.yaxis, grid.index)):
        axis.set_ticks(np.arange(len(values)) + 0.5, [_wrapped(spelt(x)) for x in values])
    axes.tick_params(length=0, labelsize=8)


def _datasets_and_models(places: Iterable[tuple[str, str]]) -> tuple[list[str], list[str]]:
    datasets, models = zip(*places, strict=True)
    return list(dict.fromkeys(datasets)), list(dict.fromkeys(models))


def _curves(points: Sequence[CurvePoint]) -> dict[tuple[str, str], list[CurvePoint]]:
    curves: dict[tuple[str, str], list[CurvePoint]] = {}
    for point in points:
        curves.setdefault((point.dataset, point.model), []).append(point)
    return curves


def _evaluation_style(line: str, lines: Sequence[str]) -> dict[str, Any]:
    """Style one of a figure's `lines`. Those of `noisy`, one for each test level, are all black."""
    if line in _EVALUATIONS:
        return _EVALUATIONS[line]
    number = [each for each in lines if each not in _EVALUATIONS].index(line)
    marker, dash = _MARKERS[(number + 4) % len(_MARKERS)], _DASHES[number % len(_DASHES)]
    return {"color": colours.NOISY, "marker": marker, "linestyle": dash, "lw": 1, "ms": 5}


def model_style(number: int) -> dict[str, Any]:
    """Style the line of the report's model of this number."""
    lap, colour = divmod(number, len(colours.MODELS))
    marker, dash = _MARKERS[number % len(_MARKERS)], _DASHES[lap % len(_DASHES)]
    return {"color": colours.MODELS[colour], "marker": marker, "linestyle": dash}


@contextmanager
def _styled() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


@contextmanager
def panels(
    rows: int, columns: int, size: tuple[float, float] = (3.1, 2.5), shared: bool = True
) -> Iterator[tuple[Figure, Any]]:
    """Give a figure and its grid of panels, hidden until `show_panel`. A long row is wrapped."""
    lines = math.ceil(columns / _MOST_COLUMNS)  # of each row
    across = math.ceil(columns / lines)
    with _styled():
        inches = (max(size[0] * across + 0.4, 4.2), size[1] * rows * lines + 0.6)
        figure = Figure(inches, layout="constrained")
        grid = figure.subplots(rows * lines, across, squeeze=False).reshape(rows, -1)
        for (row, column), axes in np.ndenumerate(grid):
            axes.set_axis_off()
            if shared and column:
                axes.sharey(grid[row, 0])
                axes.tick_params(labelleft=not column % across)
        yield figure, grid


def show_panel(axes: Axes, *names: str) -> None:
    """Switch a panel on, and give it a title made of these names."""
    axes.set_axis_on()
    axes.set_title(_wrapped(" · ".join(names)))


def _plot_line(
    axes: Axes, curve: Sequence[CurvePoint], line: str, bars: bool = True, **style: Any
) -> None:
    """Draw one line of a curve with its intervals, and mark the levels that lack a score."""
    levels, estimates = [point.level for point in curve], [point.scores[line] for point in curve]
    means = np.array([each.mean if each else np.nan for each in estimates])
    margins = np.array([each and each.margin for each in estimates], float)
    axes.plot(levels, means, **style)
    low, high = (np.clip(means + sign * margins, 0, 1) for sign in (-1, 1))
    if bars:  # and not a band, which would claim to know the scores between the levels
        axes.vlines(levels, low, high, color=style["color"], alpha=0.3, linewidth=5, zorder=1.5)
    if gaps := [point.level for point in curve if point.unfinished]:
        at_foot = axes.get_xaxis_transform()
        label = "cells failed or missing"
        axes.plot(
            gaps, [0.04] * len(gaps), "x", color=colours.TROUBLE, transform=at_foot, label=label
        )
    axes.set_xlabel(_wrapped(f"{curve[0].noise} level"))
    if len(levels) <= 6 and np.all(np.diff(levels) >= np.ptp(levels) / 8):
        axes.set_xticks(levels, [f"{level:g}" for level in levels])


def _finish_lines(figure: Figure, grid: Any, points: Sequence[CurvePoint], label: str) -> Drawing:
    """Label the axes of a figure of lines, add its legend, and save it."""
    for row in grid:
        low, high = row[0].get_ylim()
        row[0].set(ylabel=label, ylim=(max(low, -0.01), min(high, 1.01)))
    add_legend(figure)
    seeded = any(each and each.seeds > 1 for point in points for each in point.scores.values())
    bars = " Bars: 95% intervals." * (seeded and any(x.collections for x in grid.flat))
    figure.supxlabel(f"Only the marked levels were run.{bars}", fontsize=8, color=colours.GREY)
    return Drawing.of(figure)


def add_legend(figure: Figure) -> None:
    """Put it at the top left, which a phone shows first, in as many columns as fit."""
    # The lines are gathered by hand, or a name like _x would be left out.
    lines = {str(line.get_label()): line for axes in figure.axes for line in axes.get_lines()}
    lines.pop(_NOT_IN_LEGEND, None)
    names = [_wrapped(name) for name in lines]
    longest = max(cell_len(part) for name in names for part in name.split("\n"))
    width, height = figure.get_size_inches()
    columns = max(1, int(width / (0.7 + longest / _LETTERS_AN_INCH)))
    legend = figure.legend(
        list(lines.values()),
        names,
        loc="outside upper left",
        ncols=columns,
        handlelength=3,  # or the dashes do not show
        frameon=False,
    )
    figure.set_figheight(height + legend.get_window_extent().height / figure.dpi)


def _choose_fonts(texts: Sequence[Text]) -> None:
    """Add installed fonts for the letters that Matplotlib's own font lacks, as in Chinese."""
    families = list(matplotlib.rcParams["font.family"])
    lacking = {ord(x) for text in texts for x in text.get_text() if not x.isspace()}
    lacking -= _letters_in(*families)
    for font in sorted(fontManager.ttflist, key=lambda x: ("Sans" not in x.name, x.name)):
        # "Last Resort" has a placeholder for every letter.
        if lacking and (font.weight, font.style) == (400, "normal") and "Resort" not in font.name:
            has = lacking & _letters_in(font.name)
            families += [font.name] * bool(has)
            lacking -= has
    for text in texts:
        text.set_fontfamily(families)


def _letters_in(*families: str) -> set[int]:
    return set(get_font(findfont(FontProperties(family=families))).get_charmap())


def _lay_out(figure: Figure) -> Bbox:
    """Lay a figure out once for all formats, and give the box that holds all of it.

    The box may exceed the figure, since the layout makes no room for a title wider than its panel.
    """
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)  # with any engine, even "none", each saving would draw twice
    return figure.get_tightbbox().padded(_MARGIN_INCHES)


def _make_room_for_long_names(figure: Figure) -> None:
    """Make the figure taller by the lines that wrapping has added, or its panels would shrink."""
    added = max((axes.get_title() + axes.get_xlabel()).count("\n") for axes in figure.axes)
    rows = len({axes.get_position().y0 for axes in figure.axes})
    figure.set_figheight(figure.get_figheight() + rows * added * _INCHES_A_LINE)


def _wrapped(name: str) -> str:
    """Break a long name into lines: between words, or after an underscore or a hyphen."""
    lines = [""]
    longest = 28 * len(name) // max(cell_len(name), 1) or 1  # a Chinese letter is twice as wide
    for part in re.findall(f"[^ _-]{{0,{longest - 1}}}[ _-]|[^ _-]{{1,{longest}}}", name):
        if cell_len(lines[-1] + part.rstrip()) > _LONGEST_LINE:
            lines.append("")
        lines[-1] += part
    return "\n".join(line.rstrip() for line in lines)
