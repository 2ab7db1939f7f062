"""Training level against test level: how much noise to train with."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.patches import Rectangle

from sweep.questions.run.noise_kind import LevelGrid
from sweep.questions.run.report.drawing import Drawing, panels, show_panel

_INCHES_A_SQUARE = 0.42
_SHADES = LinearSegmentedColormap.from_list("light greys", ["#fafafa", "#a8a8a8"])


def draw_heat_maps(grids: Sequence[LevelGrid]) -> Drawing:
    """Draw a panel for each grid. The panels of one dataset share their shades."""
    datasets = list(dict.fromkeys(grid.dataset for grid in grids))
    models = list(dict.fromkeys(grid.model for grid in grids))
    height, width = (max(grid.accuracy.shape[axis] for grid in grids) for axis in (0, 1))
    size = (max(2.9, 0.9 + _INCHES_A_SQUARE * width), max(2, 0.7 + 0.7 * _INCHES_A_SQUARE * height))
    with panels(len(datasets), len(models), size, shared=False) as (figure, axes):
        for grid in grids:
            same_data = pd.concat(each.accuracy for each in grids if each.dataset == grid.dataset)
            panel = axes[datasets.index(grid.dataset), models.index(grid.model)]
            show_panel(panel, grid.dataset, grid.model)
            _heat_map(panel, grid, Normalize(same_data.min(axis=None), same_data.max(axis=None)))
        return Drawing.of(figure)


def _heat_map(axes: Axes, grid: LevelGrid, scale: Normalize) -> None:
    axes.grid(False)
    axes.pcolormesh(grid.accuracy, cmap=_SHADES, norm=scale)
    for column, (_, scores) in enumerate(grid.accuracy.items()):
        for row, score in enumerate(scores):
            text = "×" if pd.isna(score) else f"{score:.3f}".removeprefix("0")
            is_best = grid.is_best.iat[row, column]
            weight = "bold" if is_best else "normal"
            axes.text(
                column + 0.5, row + 0.5, text, ha="center", va="center", size=8, weight=weight
            )
            if is_best:
                frame = Rectangle((column, row), 1, 1, fill=False, lw=1.8, clip_on=False)
                axes.add_patch(frame)
    for axis, levels in ((axes.xaxis, grid.accuracy.columns), (axes.yaxis, grid.accuracy.index)):
        axis.set_ticks([place + 0.5 for place in range(len(levels))], [f"{x:g}" for x in levels])
    axes.tick_params(length=0, labelsize=8)
    axes.set(xlabel="test level", ylabel="training level")
