"""What all figures share: the style, a grid of panels, a line with its band, and saving."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from sweep.analysis.points import CurvePoint
from sweep.wording import printable

_AXIS_LABELS = {"accuracy": "accuracy", "binary_f1": "F1 of the positive class"}
NOT_IN_LEGEND = "_nolegend_"

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#E69F00", "#0072B2", "#009E73", "#CC79A7", "#000000", "#D55E00", "#56B4E9")
_MARKERS = "osD^vPX*"  # one more than the colours, so that the pairs go on differing
_DASHES = ("-", "--", "-.")
_MOST_COLUMNS = 4
_STYLE: Any = {
    "text.parse_math": False,  # a $ in a user's name is a dollar
    "svg.fonttype": "none",  # the browser has fonts for every script
    "pdf.fonttype": 42,  # journals refuse Type 3
    "svg.hashsalt": "noisesweep",
    "savefig.bbox": "tight",  # the layout makes no room for a title wider than its panel
    "font.size": 9,
    "lines.markersize": 4,
    "axes.titlesize": 10,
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
        svg, pdf, png = io.BytesIO(), io.BytesIO(), io.BytesIO()
        figure.savefig(svg, format="svg", metadata={"Date": None})  # or no two would be the same
        figure.set_layout_engine("none")  # it is laid out now
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        figure.savefig(png, format="png", dpi=150)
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
        inches = (max(size[0] * across + 0.4, 5.5), size[1] * rows * lines + 0.9)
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
    axes.set_title(textwrap.fill(" · ".join(names), 32, break_on_hyphens=False))


def line_style(number: int) -> dict[str, Any]:
    """Give the colour, marker and dashes of a figure's line of this number."""
    lap, colour = divmod(number, len(_COLOURS))
    marker, dash = _MARKERS[number % len(_MARKERS)], _DASHES[lap % len(_DASHES)]
    return {"color": _COLOURS[colour], "marker": marker, "linestyle": dash}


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
        axes.plot(gaps, [0.04] * len(gaps), "x", color="#b00020", transform=at_foot, label=label)
    axes.set_xlabel(textwrap.fill(f"{curve[0].noise} level", 36))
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
    figure.legend(
        list(handles.values()),
        list(handles),
        loc="outside upper center",
        ncols=min(len(handles), 2 + min(len(grid[0]), _MOST_COLUMNS)),
        frameon=False,
    )
    seeded = any(each and each.seeds > 1 for point in points for each in point.scores.values())
    if seeded and any(axes.collections for axes in grid.flat):
        figure.supxlabel("Bands: 95% t intervals over seeds", fontsize=8, color="#666666")
    return Drawing.of(figure)
