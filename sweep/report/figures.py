"""Accuracy against level: a row of panels for each dataset, and a column for each model."""

import io
import textwrap
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sweep.results.statistics import Point

# Okabe and Ito's colours, which colour-blind readers can tell apart. Clean is orange and dirty is
# blue, as in Figure 1 of Apostolova and Kreek.
_COLOURS = ("#E69F00", "#0072B2", "#56B4E9", "#009E73", "#CC79A7", "#D55E00", "#000000")
_MARKERS = "osD^vPX"
_USUAL_LINES = ("clean", "dirty-cv", "dirty-cv-grouped", "noisy", "original")
_OFTEN_ON_ANOTHER = ("dirty-cv-grouped", "original")
_OPEN: Any = {"linestyle": ":", "fillstyle": "none", "ms": 6}
_STYLE: Any = {
    "text.parse_math": False,  # a $ in a user's name is a dollar
    "svg.fonttype": "none",  # the browser has fonts for every script
    "svg.hashsalt": "noisesweep",
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "grid.color": "#e8e8e8",
}


@dataclass(frozen=True)
class Drawing:
    svg: bytes
    png: bytes


def draw_curves(points: Sequence[Point]) -> Drawing:
    """`points` are those of one kind of noise."""
    datasets = list(dict.fromkeys(point.dataset for point in points))
    models = list(dict.fromkeys(point.model for point in points))
    lines = list(dict.fromkeys([*_USUAL_LINES, *(line for p in points for line in p.accuracy)]))
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        size = (max(3.1 * len(models) + 0.4, 5.5), 2.5 * len(datasets) + 0.9)
        figure = Figure(size, layout="constrained")
        grid = figure.subplots(len(datasets), len(models), sharey="row", squeeze=False)
        for row, dataset in zip(grid, datasets, strict=True):
            for axes, model in zip(row, models, strict=True):
                if curve := [p for p in points if (p.dataset, p.model) == (dataset, model)]:
                    _panel(axes, curve, lines)
                else:
                    axes.set_axis_off()
            low, high = row[0].get_ylim()
            row[0].set(ylabel="accuracy", ylim=(max(low, -0.01), min(high, 1.01)))
        handles = {h.get_label(): h for a in grid.flat for h in a.get_legend_handles_labels()[0]}
        figure.legend(
            handles=list(handles.values()),
            loc="outside upper center",
            ncols=min(5, len(handles)),
            frameon=False,
        )
        if any(each and each.seeds > 1 for p in points for each in p.accuracy.values()):
            figure.supxlabel("Bands: 95% t intervals over seeds", fontsize=8, color="#666666")
        return Drawing(_saved(figure, "svg"), _saved(figure, "png"))


def _panel(axes: Axes, curve: list[Point], lines: list[str]) -> None:
    levels = [point.level for point in curve]
    for line in curve[0].accuracy:
        estimates = [point.accuracy[line] for point in curve]
        means = np.array([each.mean if each else np.nan for each in estimates])
        margins = np.array([each and each.margin for each in estimates], float)
        style = lines.index(line) % len(_COLOURS)
        colour, look = _COLOURS[style], _OPEN if line in _OFTEN_ON_ANOTHER else {"ms": 4}
        axes.plot(levels, means, color=colour, marker=_MARKERS[style], label=line, **look)
        low, high = (np.clip(means + sign * margins, 0, 1) for sign in (-1, 1))
        if len(levels) > 1:
            axes.fill_between(levels, low, high, color=colour, alpha=0.18, linewidth=0)
        else:
            axes.vlines(levels, low, high, color=colour)
    if gaps := [point.level for point in curve if point.unfinished]:
        at_foot = axes.get_xaxis_transform()
        label = "cells failed or missing"
        axes.plot(gaps, [0.04] * len(gaps), "x", color="#b00020", transform=at_foot, label=label)
    axes.set_title(textwrap.fill(f"{curve[0].dataset} · {curve[0].model}", 36))
    axes.set_xlabel(textwrap.fill(f"{curve[0].noise} level", 36))
    if len(levels) <= 6 and np.all(np.diff(levels) >= np.ptp(levels) / 8):
        axes.set_xticks(levels, [f"{level:g}" for level in levels])


def _saved(figure: Figure, form: str) -> bytes:
    file = io.BytesIO()
    metadata = (
        {"Date": None} if form == "svg" else None
    )  # or the same figure would never be the same
    figure.savefig(file, format=form, dpi=150, metadata=metadata)
    return file.getvalue()
