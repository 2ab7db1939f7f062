"""Which of a recipe's operations costs most, where a study also runs them alone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd

from sweep.pages.table import Table, with_margin
from sweep.questions.run.curves import Averaging, DatasetResults
from sweep.questions.run.findings.base import Finding
from sweep.questions.run.findings.ranking import advice, in_points, verdict
from sweep.stats.significance import Comparison, compare_with_best


@dataclass(frozen=True)
class Ablation(Finding):
    """The points of its clean score that one model loses to a recipe and to each of its parts.

    An operation has the same level and draws alone as in the recipe. So this tells where the
    recipe's harm comes from, and not which operation is worse at an equal rate.
    """

    name = "ablation"
    title = "Which part of a recipe hurts most"
    caption = (
        "Points of clean {metric} lost since level 0. Each operation ran alone with the level and "
        "the draws that it has in the recipe. They change different things at different rates."
    )

    metric: str
    recipe: str
    model: str
    lost: pd.DataFrame  # a row for each level and seed; a column for each part, and for the recipe
    worst: str  # the part that costs most at the highest level
    comparison: Comparison  # of that part with the next worst
    averaging: Averaging

    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        for curves in (each for each in data.curves if each.scenario == "clean"):
            for recipe, parts in data.recipes.items():
                rows = curves.only(noise=[*parts, recipe]).rows
                for model, own in rows.groupby("model", sort=False):
                    yield from cls._of_model(model, own, recipe, data)

    @classmethod
    def _of_model(
        cls, model: str, rows: pd.DataFrame, recipe: str, data: DatasetResults
    ) -> Iterator[Self]:
        start = rows[rows["level"] == 0].groupby("seed")["score"].first()
        cells = rows[rows["level"] > 0].set_index(["level", "seed", "noise"])
        scores = cells["score"].unstack().reindex(columns=[*data.recipes[recipe], recipe])
        lost = 100 * scores.rsub(start, axis=0, level="seed").dropna()
        if len(lost):
            level = lost.index[-1][0]
            highest, keys = lost.loc[level].drop(columns=recipe), cells["score_keys"]
            means = highest.mean().sort_values(ascending=False, kind="stable") / 100
            gaps = compare_with_best(
                means.to_dict(),
                lambda part: {x: -data.score_by_text(keys[level, x, part]) for x in highest.index},
                data.stopped,
            )
            worst, averaging = means.index[0], Averaging.of(rows)
            yield cls(data.metric.words, recipe, model, lost, worst, gaps[0], averaging)

    def sentence(self) -> str:
        level, gap = self.lost.index[-1][0], self.comparison
        where = (
            f"Of the parts of {self.recipe} at {level:g} that {self.model} was trained with alone"
        )
        cost = self.lost.loc[level, self.worst]
        lost = f"{with_margin(self.averaging.difference(cost), 1)} points of clean {self.metric}"
        if cost.mean() < 1e-9:
            return f"{where}, none costs anything."
        if not gap.points:
            return f"{where}, {self.worst} and {gap.other} cost the same, {lost}."
        return (
            f"{where}, {self.worst} costs most, {lost}. "
            f"The gap of {in_points(gap.points)} to {gap.other} {verdict(gap)}.{advice(gap)}"
        )

    @classmethod
    def table(cls, by_dataset: Mapping[str, Sequence[Self]]) -> Table:
        cells: dict[tuple[str, ...], dict[str, str]] = {}
        for dataset, found in ((name, x) for name, own in by_dataset.items() for x in own):
            for level, lost in found.lost.groupby("level"):
                parts = lost.drop(columns=found.recipe)
                costs = {**parts, "their sum": parts.sum(axis=1), "together": lost[found.recipe]}
                cells[dataset, found.recipe, found.model, f"{level:g}"] = {
                    heading: with_margin(found.averaging.difference(each), 1)
                    for heading, each in costs.items()
                }
        return Table.of_cells(["dataset", "recipe", "model", "level"], cells, names=3)
