"""Which of a recipe's operations costs most, where a study also runs each of them alone."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sweep.questions.run.curves import Curves
from sweep.questions.run.dataset import DatasetResults
from sweep.stats.intervals import Estimate
from sweep.stats.significance import Comparison, RightByText, compare_with_best
from sweep.study.schema import Study


@dataclass(frozen=True)
class PartCosts:
    """The points of clean accuracy that one model has lost at one level."""

    dataset: str
    model: str
    level: float
    parts: dict[str, Estimate]  # the points lost to each operation alone
    sum_of_parts: Estimate
    recipe: Estimate
    worst: str  # the part that costs most
    comparison: Comparison  # of that part with the next worst


@dataclass(frozen=True)
class Ablation:
    """A recipe beside its parts."""

    recipe: str
    parts: tuple[str, ...]
    costs: tuple[PartCosts, ...]  # by dataset and model, with the levels rising


def ablations(study: Study, datasets: Mapping[str, DatasetResults]) -> Iterator[Ablation]:
    """Find each recipe whose operations the study also runs alone, and give what each costs.

    An operation has the same level and draws alone as in the recipe, so the two can be compared.
    """
    steps = {entry.name: entry.build().steps(1) for entry in study.noise if not entry.reads_files}
    for recipe, its_steps in steps.items():
        parts = [name for name, own in steps.items() if len(own) == 1 and own[0] in its_steps]
        costs = tuple(
            each
            for name, data in datasets.items()
            for curves in data.curves
            if curves.scenario == "clean" and min(len(its_steps), len(parts)) > 1
            for each in _costs(name, curves, recipe, parts, data.right_by_text)
        )
        if costs:
            yield Ablation(recipe, tuple(parts), costs)


def _costs(
    dataset: str, curves: Curves, recipe: str, parts: list[str], right_by_text: RightByText
) -> Iterator[PartCosts]:
    clean = curves.rows[curves.rows["noise"].isin([recipe, *parts])]
    for model, rows in clean.groupby("model", sort=False):
        start = rows[rows["level"] == 0].groupby("seed")["accuracy"].first()
        for level, cells in rows[rows["level"] > 0].groupby("level"):
            accuracy = cells.pivot(index="seed", columns="noise", values="accuracy")
            lost = 100 * accuracy.reindex(columns=[*parts, recipe]).rsub(start, axis=0).dropna()
            together, summed = Estimate.of(lost[recipe]), Estimate.of(lost[parts].sum(axis=1))
            if together and summed:
                means = lost[parts].mean().sort_values(ascending=False, kind="stable") / 100
                keys = cells.pivot(index="seed", columns="noise", values="score_keys")
                gap = _worst_with_next(
                    means.to_dict(), keys.loc[lost.index].to_dict(), right_by_text
                )
                alone = {part: found for part in parts if (found := Estimate.of(lost[part]))}
                yield PartCosts(dataset, model, level, alone, summed, together, means.index[0], gap)


def _worst_with_next(
    means: dict[str, float], keys: dict[str, dict[int, str]], right_by_text: RightByText
) -> Comparison:
    def loss(part: str) -> dict[int, NDArray[np.float64]]:
        return {seed: -right_by_text(key) for seed, key in keys[part].items()}

    return compare_with_best(means, loss)[0]
