"""Draw the README's figure from runs.csv: `python figure.py`."""

from pathlib import Path

import numpy as np
import pandas as pd

from sweep.pages.colours import DIRTY, GREY, TRUE
from sweep.questions.run.figures import Drawing, panels, show_panel

HERE = Path(__file__).parent

runs = pd.read_csv(HERE / "runs.csv")
runs = runs.query("labels == 'given' and model == 'default' and metric == 'accuracy'")
means = 100 * runs.groupby("set")[["before_accuracy", "after_accuracy"]].mean()
means.columns = ["before", "after"]
means = means.assign(gain=means["after"] - means["before"]).sort_values("gain")

with panels(1, 1, size=(7, 3.8)) as (figure, grid):
    axes, rows = grid[0, 0], np.arange(len(means))
    show_panel(axes, "")
    axes.hlines(rows, means["before"], means["after"], GREY, linewidth=1)
    axes.plot(means["before"], rows, "s", color=DIRTY, label="trained on the given labels")
    axes.plot(means["after"], rows, "o", color=TRUE, label="repaired from 200 checked rows")
    for row, each in enumerate(means.itertuples()):
        axes.text(each.after + 1, row, f"{each.gain:+.1f}", va="center")
    axes.set_yticks(rows, means.index)
    axes.set_xlim(right=100)
    axes.set_xlabel(
        "true accuracy on held-out rows, in percent (mean over the draws of the sample)"
    )
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    (HERE.parents[1] / "docs/repair.png").write_bytes(Drawing.of(figure).png)
