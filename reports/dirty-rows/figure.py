"""Draw `worth.png` from the two studies' `worth.csv` and the preset's results."""

from pathlib import Path

import pandas as pd
from matplotlib.ticker import NullLocator

from sweep.pages import colours
from sweep.questions.run.figures import Drawing, panels

HERE = Path(__file__).parent
NAMES = {"flip": "{:.0%} flipped", "typos": "typos at {:g}", "as given": "{:.0%} wrong"}

worth = pd.concat(pd.read_csv(HERE / name) for name in ("worth.csv", "real-noise-worth.csv"))
worth = worth[worth["train_size"] == worth.groupby("dataset")["train_size"].transform("max")]
real = pd.read_csv(HERE / "real-noise-results.csv").query("remedy == 'none'")
wrong = real.sort_values("dataset.train_size").groupby("dataset")["rate_wrong_labels"].last()
worth["dose"] = worth["dataset"].map(wrong).fillna(worth["level"])
added, own = (worth[worth["dataset"].isin(wrong.index) == each] for each in (False, True))
rows = list(pd.concat([added, own.sort_values("dose")]).itertuples())

with panels(1, 1, (7.2, 4.6)) as (figure, [[axes]]):
    axes.set_axis_on()
    for place, row in enumerate(rows):
        low, high = pd.Series([row.low, row.high]).fillna({0: 20, 1: row.train_size})
        axes.hlines(-place, high, row.train_size, colours.GREY, ":", linewidth=0.8)
        axes.hlines(-place, low, high, colours.TRUE, alpha=0.3, linewidth=6)
        [dirty] = axes.plot(row.train_size, -place, "s", color=colours.DIRTY)
        [clean] = axes.plot(row.estimate, -place, "o", color=colours.TRUE)
    names = [f"{x.dataset}, {NAMES[x.noise].format(x.dose)}" for x in rows]
    axes.set_yticks(range(0, -len(rows), -1), names)
    axes.axhline(0.5 - len(added), color=colours.GREY, linewidth=0.6)
    axes.set(xscale="log", xlim=(20, 32_000), xlabel="training rows of an SVM")
    ticks = (30, 100, 300, 1000, 3000, 10_000, 30_000)
    axes.set_xticks(ticks, [f"{each:,}" for each in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.grid(axis="y", visible=False)
    labels = ["clean rows that score the same", "dirty rows"]
    figure.legend([clean, dirty], labels, loc="outside upper right", ncols=2, frameon=False)
    note = "Bars: 95% intervals. A bar that meets the left edge or the square has no known end."
    figure.supxlabel(note, fontsize=8, color=colours.GREY)
    (HERE / "worth.png").write_bytes(Drawing.of(figure).png)
