"""Training level against test level: how much noise to train with."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.patches import Rectangle

from sweep.report.drawing import Drawing, entitle, panels

_INCHES_A_SQUARE = 0.42


def accuracy_grids(rows: pd.DataFrame) -> dict[tuple[str, str], pd.DataFrame]:
    """From the results of one kind of noise: by dataset and model, the means over seeds.

    A row is a training level and a column a test level. Only `test_levels` gives a curve a grid.
    """
    grids = {}
    for curve, noisy in rows[rows["evaluation"] == "noisy"].groupby(
        ["dataset", "model"], sort=False
    ):
        grid = noisy.groupby(["level", "test_level"])["accuracy"].mean()
        if min(grid.index.levshape) > 1 and len(grid) > grid.index.levshape[0]:
            grids[curve] = grid.unstack()
    return grids


def draw_heat_maps(grids: dict[tuple[str, str], pd.DataFrame]) -> Drawing:
    datasets, models = (list(dict.fromkeys(names)) for names in zip(*grids, strict=True))
    height, width = (max(grid.shape[axis] for grid in grids.values()) for axis in (0, 1))
    size = (max(2.9, 0.9 + _INCHES_A_SQUARE * width), max(2, 0.7 + 0.7 * _INCHES_A_SQUARE * height))
    with panels(len(datasets), len(models), size, shared=False) as (figure, axes):
        for (dataset, model), grid in grids.items():
            same_data = pd.concat(each for (name, _), each in grids.items() if name == dataset)
            panel = axes[datasets.index(dataset), models.index(model)]
            entitle(panel, dataset, model)
            _heat_map(panel, grid, Normalize(same_data.min(axis=None), same_data.max(axis=None)))
        return Drawing.of(figure)


def _heat_map(axes: Axes, grid: pd.DataFrame, scale: Normalize) -> None:
    axes.grid(False)
    axes.pcolormesh(grid, cmap="Blues", norm=scale)
    for column, (_, scores) in enumerate(grid.items()):
        for row, score in enumerate(scores):
            text = "×" if pd.isna(score) else f"{score:.3f}".removeprefix("0")
            colour = "white" if scale(score) > 0.6 else "black"
            axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", size=8, color=colour)
            if score == scores.max():
                axes.add_patch(Rectangle((column, row), 1, 1, fill=False, ec="#E69F00", lw=2))
    for axis, levels in ((axes.xaxis, grid.columns), (axes.yaxis, grid.index)):
        axis.set_ticks([place + 0.5 for place in range(len(levels))], [f"{x:g}" for x in levels])
    axes.tick_params(length=0, labelsize=8)
    axes.set(xlabel="test level", ylabel="training level")
