"""What all figures share: the style, a grid of panels, a line with its band, and saving."""

import io
import math
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from sweep.pages import colours
from sweep.questions.run.points import CurvePoint
from sweep.wording import printable

_AXIS_LABELS = {"accuracy": "accuracy", "binary_f1": "F1 of the positive class"}
NOT_IN_LEGEND = "_nolegend_"

_MOST_COLUMNS = 4
_LETTERS_AN_INCH = 14
_INCHES_A_LINE = 0.16
_MARGIN_INCHES = 0.1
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


@dataclass(frozen=True)
class Drawing:
    """A finished figure, in each format that we write."""

    svg: bytes
    pdf: bytes
    png: bytes

    @classmethod
    def of(cls, figure: Figure) -> "Drawing":
        """Save a figure in each format. The same figure always gives the same bytes."""
        for text in figure.findobj(Text):
            text.set_text(printable(text.get_text(), keep="\n"))
        _make_room_for_long_names(figure)
        save = partial(figure.savefig, bbox_inches=_lay_out(figure))
        svg, pdf, png = io.BytesIO(), io.BytesIO(), io.BytesIO()
        save(svg, format="svg", metadata={"Date": None})  # or no two would be the same
        save(pdf, format="pdf", metadata={"CreationDate": None})
        save(png, format="png", dpi=150)
        return cls(svg.getvalue(), pdf.getvalue(), png.getvalue())


@contextmanager
def panels(
    rows: int, columns: int, size: tuple[float, float] = (3.1, 2.5), shared: bool = True
) -> Iterator[tuple[Figure, Any]]:
    """Give a figure and its grid of panels, hidden until `show_panel`. A long row is wrapped."""
    lines = math.ceil(columns / _MOST_COLUMNS)  # of each row
    across = math.ceil(columns / lines)
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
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


def plot_line(
    axes: Axes, curve: Sequence[CurvePoint], line: str, band: bool = True, **style: Any
) -> None:
    """Draw one line of a curve with its interval, and mark the levels that lack a score."""
    levels, estimates = [point.level for point in curve], [point.scores[line] for point in curve]
    means = np.array([each.mean if each else np.nan for each in estimates])
    margins = np.array([each and each.margin for each in estimates], float)
    axes.plot(levels, means, **style)
    low, high = (np.clip(means + sign * margins, 0, 1) for sign in (-1, 1))
    if band and len(levels) > 1:
        axes.fill_between(levels, low, high, color=style["color"], alpha=0.18, linewidth=0)
    elif band:
        axes.vlines(levels, low, high, color=style["color"])
    if gaps := [point.level for point in curve if point.unfinished]:
        at_foot = axes.get_xaxis_transform()
        label = "cells failed or missing"
        axes.plot(
            gaps, [0.04] * len(gaps), "x", color=colours.TROUBLE, transform=at_foot, label=label
        )
    axes.set_xlabel(_wrapped(f"{curve[0].noise} level"))
    if len(levels) <= 6 and np.all(np.diff(levels) >= np.ptp(levels) / 8):
        axes.set_xticks(levels, [f"{level:g}" for level in levels])


def finish_lines(figure: Figure, grid: Any, points: Sequence[CurvePoint], measure: str) -> Drawing:
    """Label the axes of a figure of lines, add its legend, and save it."""
    for row in grid:
        low, high = row[0].get_ylim()
        row[0].set(ylabel=_AXIS_LABELS[measure], ylim=(max(low, -0.01), min(high, 1.01)))
    lines = (line for axes in grid.flat for line in axes.get_lines())
    handles = {line.get_label(): line for line in lines}  # by hand, or a name like _x is left out
    handles.pop(NOT_IN_LEGEND, None)
    _add_legend(figure, handles)
    seeded = any(each and each.seeds > 1 for point in points for each in point.scores.values())
    if seeded and any(axes.collections for axes in grid.flat):
        figure.supxlabel("Bands: 95% t intervals over seeds", fontsize=8, color=colours.GREY)
    return Drawing.of(figure)


def _add_legend(figure: Figure, lines: Mapping[Any, Line2D]) -> None:
    """Put it at the top left, which a phone shows first, in as many columns as fit."""
    names = [_wrapped(name) for name in lines]
    longest = max(len(part) for name in names for part in name.split("\n"))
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
    for part in re.findall(r"[^ _-]{0,27}[ _-]|[^ _-]{1,28}", name):
        if len(lines[-1] + part.rstrip()) > _LONGEST_LINE:
            lines.append("")
        lines[-1] += part
    return "\n".join(line.rstrip() for line in lines)
