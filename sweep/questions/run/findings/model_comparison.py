"""Which model scores highest, and whether its lead is more than chance."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sweep.questions.run.curves import Curves, Scenario
from sweep.questions.run.dataset import DatasetResults
from sweep.stats.intervals import Estimate
from sweep.stats.significance import Comparison, compare_with_best


@dataclass(frozen=True)
class RankedModel:
    """A model's place in a ranking."""

    model: str
    area: Estimate  # the mean height of its curves
    seconds: float  # of one fit and its scoring


@dataclass(frozen=True)
class Ranking:
    """The models in one scenario, with the highest first."""

    scenario: Scenario
    noises: tuple[str, ...]  # the kinds that have a level above 0
    is_average: bool  # of several levels or kinds
    models: tuple[RankedModel, ...]
    comparisons: tuple[Comparison, ...]  # of the first model with each of the others
    left_out: tuple[str, ...]  # the models that lack some of these scores
    leaves_out_seeds: bool  # some models have seeds that others lack, and those are not used
    may_be_memorised: bool  # many test texts are training texts, so no lead proves anything


def rankings(data: DatasetResults) -> Iterator[Ranking]:
    """Rank the models in each scenario in which at least one has all its scores."""
    for curves in data.curves:
        if not curves.areas:
            continue
        seconds = curves.rows.groupby("model")["seconds"].mean()
        settings = {(noise if level else None, level) for noise, level in curves.weights.index}
        yield Ranking(
            scenario=curves.scenario,
            noises=tuple(noise for noise, levels in curves.levels.items() if levels[-1]),
            is_average=len(settings) > 1,
            models=tuple(RankedModel(x, area, seconds[x]) for x, area in curves.areas.items()),
            comparisons=_comparisons(curves, data),
            left_out=tuple(model for model in data.models if model not in curves.areas),
            leaves_out_seeds=len(curves.on_shared_seeds) < len(curves.complete),
            may_be_memorised=data.overlap_matters,
        )


def _comparisons(curves: Curves, data: DatasetResults) -> tuple[Comparison, ...]:
    def area_by_document(model: str) -> dict[int, NDArray[np.float64]]:
        """For each seed, how much each test document adds to the area under the model's curves."""
        return {
            seed: np.sum(
                [
                    weight * data.right_by_text(curves.score_keys[model, noise, level, seed])
                    for (noise, level), weight in curves.weights.items()
                ],
                axis=0,
            )
            for seed in curves.complete.loc[model].index
        }

    areas = {model: area.mean for model, area in curves.areas.items()}
    return compare_with_best(areas, area_by_document)
