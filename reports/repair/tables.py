"""Print the figures of README.md from runs.csv and peers.csv: `python tables.py`."""

from pathlib import Path

import pandas as pd
from label_sets import NAMES, OTHERS, USED_FOR_CHOICES

HERE = Path(__file__).parent
FIRST_DRAWS = "labels == 'given' and checked == 200 and draw < 5"


def read_runs() -> pd.DataFrame:
    runs = pd.read_csv(HERE / "runs.csv")
    true_gain = (runs["true_after_accuracy"] - runs["true_before_accuracy"]).round(6)
    # Where the baseline itself is saved, the two fits differ only in the seed of the solver.
    true_gain = true_gain.mask((runs["saved"] == "svm") & (runs["remedy"] == "none"), 0)
    return runs.assign(
        true_gain=true_gain,
        f1_gain=runs["true_after_macro_f1"] - runs["true_before_macro_f1"],
        model_alone=runs["true_model_alone_accuracy"] - runs["true_before_accuracy"],
        after_covers=runs["true_after_accuracy"].between(runs["after_low"], runs["after_high"]),
        gain_covers=true_gain.between(runs["gain_low"], runs["gain_high"]),
        width=(runs["after_high"] - runs["after_low"]) / runs["wilson_width"],
        claims=runs["gain_low"] > 0,
    )


def gains(runs: pd.DataFrame, model: str) -> pd.DataFrame:
    """Give each set's gains in points, with cleanlab's beside them."""
    own = runs.query(f"{FIRST_DRAWS} and round == 'first' and model == @model").groupby("set")
    table = own[["true_before_accuracy", "true_gain", "f1_gain", "model_alone"]].mean()
    peers = pd.read_csv(HERE / "peers.csv").query("model == @model")
    for measure in ("accuracy", "macro_f1"):
        scores = peers.pivot_table(measure, "set", "method")
        gained = scores.sub(own[f"true_before_{measure}"].mean(), axis=0)
        table = table.join(gained.add_suffix(f" ({measure})"))
    return 100 * with_means(table)


def with_means(by_set: pd.DataFrame) -> pd.DataFrame:
    groups = {"the four": USED_FOR_CHOICES, "the other five": OTHERS, "all nine": NAMES}
    means = {name: by_set.reindex(list(sets)).mean() for name, sets in groups.items()}
    return pd.concat([by_set.reindex(list(NAMES)), pd.DataFrame(means).T])


def intervals(runs: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    grouped = runs.groupby(by)
    table = 100 * grouped[["after_covers", "gain_covers", "width", "true_gain"]].mean()
    return table.assign(runs=grouped.size())


def claims(runs: pd.DataFrame) -> pd.DataFrame:
    size = pd.cut(runs["true_gain"], [-1, 0, 0.1, 1])
    return runs.groupby([size, "labels"], observed=True)["claims"].agg(["sum", "size"])


def curve(runs: pd.DataFrame) -> pd.DataFrame:
    """Set what 200 rows predicted beside what 400 gave, in points."""
    rounds = runs.query(f"{FIRST_DRAWS} and model == 'default'").set_index(["round", "set", "draw"])
    first, truth = rounds.loc["first"], rounds["true_after_accuracy"]
    first = first.loc[truth["sample"].index]
    bought = truth["sample"] - first["true_after_accuracy"]
    table = {
        "predicted": first["doubled_estimate"],
        "true": truth["sample"],
        "error": (first["doubled_estimate"] - truth["sample"]).abs(),
        "covers": truth["sample"].between(first["doubled_low"], first["doubled_high"]),
        "predicted gain": first["doubled_gain_estimate"],
        "true gain": bought,
        "gain error": (first["doubled_gain_estimate"] - bought).abs(),
        "gain by next.csv": truth["next"] - first["true_after_accuracy"],
    }
    return 100 * with_means(pd.DataFrame(table).astype(float).groupby("set").mean())


if __name__ == "__main__":
    runs = read_runs()
    usual = runs.query("labels == 'given' and checked == 200 and model == 'default'")
    few = runs.query("checked == 20").groupby("set")["true_gain"].agg(["mean", "min"])
    tables = {
        "Gain with no download": gains(runs, "default").T,
        "Gain with the encoder": gains(runs, "encoder").T,
        "Intervals": intervals(runs, ["labels", "model", "checked", "round"]),
        "Intervals by set": intervals(usual.query("round != 'sample'"), ["set"]),
        "Claims": claims(runs),
        "What was chosen": runs.query("round == 'first' and checked == 200").value_counts(
            ["labels", "model", "saved", "remedy"], sort=False
        ),
        "20 checked rows": 100 * with_means(few),
        "The curve": curve(runs),
    }
    for title, table in tables.items():
        print(f"\n{title}\n{table.round(1).to_string()}")
