"""Print the tables of this report and draw its figure, from `results.csv`."""

from pathlib import Path

import numpy as np
import pandas as pd

from sweep.questions.run.figures import Drawing, model_style, panels, show_panel

HERE = Path(__file__).parent
SYNTHETIC = ["systematic", "confusable", "flip"]


def mean_scores() -> pd.DataFrame:
    """Give a row for each model, kind of noise and corpus. Gaps are in points."""
    table = pd.read_csv(HERE / "results.csv")
    at_level_0 = np.where(table["dataset"].str.endswith("-twin"), "none", "real")
    table["kind"] = table["noise"].where(table["level"] > 0, at_level_0)
    table["corpus"] = table["dataset"].str.removesuffix("-twin")
    test, folds = (
        table[table["evaluation"] == name]
        .groupby(["model", "kind", "corpus"], sort=False)
        .mean(numeric_only=True)
        for name in ("clean", "dirty-cv")
    )
    variance = sum(x["accuracy"] * (1 - x["accuracy"]) / x["scored_on"] for x in (test, folds))
    return pd.DataFrame(
        {
            "wrong": folds["rate_wrong_labels"],
            "true": test["accuracy"],
            "dirty": folds["accuracy"],
            "gap": 100 * (folds["accuracy"] - test["accuracy"]),
            "margin": 196 * np.sqrt(variance),
            "same rows": 100 * (folds["accuracy"] - folds["accuracy_before_noise"]),
        }
    )


def draw_gaps(svm: pd.DataFrame) -> Drawing:
    real = svm.xs("real")
    with panels(1, 1, size=(6.5, 3)) as (figure, grid):
        axes, rows = grid[0, 0], np.arange(len(real))
        show_panel(axes, "The SVM on nine corpora")
        axes.axvline(0, color="#666666", linewidth=1)
        axes.errorbar(real["gap"], rows, xerr=real["margin"], fmt="ko", ms=6, label="real noise")
        for number, kind in enumerate(SYNTHETIC):
            style = model_style(number) | {"linestyle": "", "fillstyle": "none", "ms": 6}
            axes.plot(svm.xs(kind)["gap"][real.index], rows, label=kind, **style)
        axes.set_yticks(rows, real.index)
        axes.invert_yaxis()
        axes.set_xlabel("cross-validation minus true accuracy, in points")
        figure.legend(loc="outside upper center", ncols=4, frameon=False)
        return Drawing.of(figure)


if __name__ == "__main__":
    scores = mean_scores()
    svm = scores.xs("svm")
    real = svm.xs("real").assign(fasttext=scores.xs("fasttext").xs("real")["gap"])
    print(real.round(3).to_string(), end="\n\n")
    true = svm["true"].unstack("kind").loc[real.index, ["none", "real", *SYNTHETIC]]
    print(true.round(3).to_string(), end="\n\n")
    print((100 * true[SYNTHETIC].sub(true["real"], axis=0).abs()).agg(["mean", "max"]).round(1))
    print(svm["gap"].groupby("kind").agg(["min", "max"]).round(1))
    (HERE / "gaps.png").write_bytes(draw_gaps(svm).png)
