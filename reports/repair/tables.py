"""Print the tables of README.md from runs.csv and peers.csv: `python tables.py`."""

from functools import partial
from pathlib import Path

import pandas as pd
from label_sets import NAMES, NINE, OTHERS, USED_FOR_CHOICES
from promises import figures

HERE = Path(__file__).parent
RUNS, PEERS = pd.read_csv(HERE / "runs.csv"), pd.read_csv(HERE / "peers.csv")
GROUPS = {
    "Mean of the six": USED_FOR_CHOICES,
    "Mean of the other eight": OTHERS,
    "Mean of the nine": NINE,
}
CLEANLAB = {
    "Model alone": "given labels",
    "cleanlab: drop": "cleanlab: drop its issues",
    "cleanlab: fix 200": "cleanlab: fix its top 200",
    "cleanlab: both": "cleanlab: fix its top 200, drop the other issues",
    "Every label true": "every label true",
}


def own(model: str, labels: str = "given", metric: str = "accuracy") -> pd.DataFrame:
    """Give each set's mean scores, in percent."""
    runs = RUNS.query("model == @model and labels == @labels and metric == @metric")
    return 100 * runs.set_index("set").filter(regex="^(before|after)_").groupby("set").mean()


def named(
    name: str, model: str = "default", labels: str = "given", metric: str = "accuracy"
) -> str:
    """Give the set's name, with the number of its draws."""
    runs = RUNS.query(
        "set == @name and model == @model and labels == @labels and metric == @metric"
    )
    return f"`{name}` ({len(runs)})"


def peers(model: str, measure: str = "accuracy") -> pd.DataFrame:
    return 100 * PEERS.query("model == @model").pivot_table(measure, "set", "method")


def gains(model: str) -> pd.DataFrame:
    scores = own(model)
    before = scores["before_accuracy"]
    table = pd.DataFrame(
        {
            "`svm` on given labels": before,
            "Gain": scores["after_accuracy"] - before,
            "Gain in macro-F1": scores["after_macro_f1"] - scores["before_macro_f1"],
            **{name: peers(model)[method] - before for name, method in CLEANLAB.items()},
        }
    ).reindex(NAMES)
    means = {name: table.loc[list(sets)].mean(skipna=False) for name, sets in GROUPS.items()}
    table = table.dropna(subset="Gain").rename(partial(named, model=model))
    return pd.concat([table, pd.DataFrame(means).T.dropna(subset="Gain")])


def both(accuracy: pd.Series, macro_f1: pd.Series) -> pd.Series:
    return accuracy.map("{:.1f}".format) + " / " + macro_f1.map("{:.1f}".format)


def after(model: str, **options: str) -> pd.Series:
    return both(*(own(model, **options)[f"after_{x}"] for x in ("accuracy", "macro_f1")))


def with_sources(model: str) -> pd.DataFrame:
    names = {"Vote": "given labels", "CROWDLAB": "CROWDLAB"}
    names["CROWDLAB, and fix 200"] = "CROWDLAB: fix its top 200"
    accuracy, macro_f1 = peers(model), peers(model, "macro_f1")
    table = {name: both(accuracy[method], macro_f1[method]) for name, method in names.items()}
    table["`repair` on the vote"] = after(model)
    table["`repair` on the sources"] = on_sources = after(model, labels="sources")
    return (
        pd.DataFrame(table)
        .loc[on_sources.index]
        .rename(partial(named, model=model, labels="sources"))
    )


def aiming() -> pd.DataFrame:
    aimed, scores = after("default", metric="macro_f1"), own("default")
    table = {
        "`svm` on given labels": both(scores["before_accuracy"], scores["before_macro_f1"]),
        "By default": after("default"),
        "`--metric macro_f1`": aimed,
    }
    return pd.DataFrame(table).loc[aimed.index].rename(partial(named, metric="macro_f1"))


def markdown(table: pd.DataFrame) -> str:
    def shown(column: str, value: object) -> str:
        if pd.isna(value) or isinstance(value, str):
            return "not run" if pd.isna(value) else str(value)
        return f"{value:.1f}%" if "svm" in column else f"{value:+.1f}".replace("-", "−")

    lines = [["Set", *table.columns], ["---", *["--:"] * table.shape[1]]]
    lines += [[name, *map(shown, row.index, row)] for name, row in table.iterrows()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


if __name__ == "__main__":
    models = ("default", "encoder")
    with_votes = RUNS.query("labels == 'sources'")["model"].unique()
    for table in (*map(gains, models), *map(with_sources, with_votes), aiming()):
        print(markdown(table), end="\n\n")
    print(RUNS.value_counts(["model", "saved", "remedy"]), end="\n\n")
    print(pd.Series(figures(RUNS.query("labels == 'given'"))).round(3))
