"""Which of a recipe's operations costs most, where a study also runs them alone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd

from sweep.pages.table import Table, with_margin
from sweep.questions.run.curves import DatasetResults
from sweep.questions.run.findings.ranking import in_points, verdict
from sweep.stats.intervals import Estimate
from sweep.stats.significance import Comparison, compare_with_best


@dataclass(frozen=True)
class Ablation:
    """The points of clean accuracy that one model loses to a recipe and to each of its parts.

    An operation has the same level and draws alone as in the recipe. So this tells where the
    recipe's harm comes from, and not which operation is worse at an equal rate.
    """

    recipe: str
    model: str
    lost: pd.DataFrame  # a row for each level and seed; a column for each part, and for the recipe
    worst: str  # the part that costs most at the highest level
    comparison: Comparison  # of that part with the next worst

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
        start = rows[rows["level"] == 0].groupby("seed")["accuracy"].first()
        cells = rows[rows["level"] > 0].set_index(["level", "seed", "noise"])
        accuracy = cells["accuracy"].unstack().reindex(columns=[*data.recipes[recipe], recipe])
        lost = 100 * accuracy.rsub(start, axis=0, level="seed").dropna()
        if len(lost):
            level = lost.index[-1][0]
            highest, keys = lost.loc[level].drop(columns=recipe), cells["score_keys"]
            means = highest.mean().sort_values(ascending=False, kind="stable") / 100
            gaps = compare_with_best(
                means.to_dict(),
                lambda part: {x: -data.right_by_text(keys[level, x, part]) for x in highest.index},
            )
            yield cls(recipe, model, lost, means.index[0], gaps[0])

    def sentence(self) -> str:
        level, gap = self.lost.index[-1][0], self.comparison
        where = (
            f"Of the parts of {self.recipe} at {level:g} that {self.model} was trained with alone"
        )
        cost = self.lost.loc[level, self.worst]
        lost = f"{with_margin(Estimate.of(cost), 1)} points of clean accuracy"
        if cost.mean() < 1e-9:
            return f"{where}, none costs anything."
        if not gap.points:
            return f"{where}, {self.worst} and {gap.other} cost the same, {lost}."
        return (
            f"{where}, {self.worst} costs most, {lost}. "
            f"The gap of {in_points(gap.points)} to {gap.other} {verdict(gap)}."
        )

    @classmethod
    def tables(cls, by_dataset: Mapping[str, Sequence[Self]]) -> dict[str, Table]:
        """Give a table for each recipe, with a row for each dataset, model and level."""
        tables: dict[str, Table] = {}
        for dataset, found in ((name, x) for name, own in by_dataset.items() for x in own):
            parts = list(found.lost.columns[:-1])
            header = ["dataset", "model", "level", *parts, "their sum", found.recipe]
            rows = tables.setdefault(found.recipe, Table(header, [], names=2)).rows
            for level, lost in found.lost.groupby("level"):
                columns = [*(lost[x] for x in parts), lost[parts].sum(axis=1), lost[found.recipe]]
                costs = (with_margin(Estimate.of(each), 1) for each in columns)
                rows.append([dataset, found.model, f"{level:g}", *costs])
        return tables
