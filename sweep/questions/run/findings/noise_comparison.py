"""Which kind of noise costs most."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sweep.questions.run.curves import Curves, Scenario
from sweep.questions.run.dataset import DatasetResults
from sweep.stats.significance import Comparison, compare_with_best


@dataclass(frozen=True)
class NoiseCost:
    """The points that models lose on average at a noise's highest level."""

    noise: str
    level: float
    points: float
    # Shares of the training rows. Each is None if it is not known, or if the noise did not move it.
    wrong_labels: float | None
    changed_texts: float | None


@dataclass(frozen=True)
class WorstNoise:
    """The two kinds of noise that cost most in one scenario."""

    scenario: Scenario
    first: NoiseCost
    second: NoiseCost
    comparison: Comparison  # of the first with the second
    leaves_out_remedies: bool


@dataclass(frozen=True)
class CostOfWrongLabels:
    """The points lost to each kind of label noise, at one share of wrong labels.

    A level means something else to each kind, but kinds that change only labels share this scale.
    """

    scenario: Scenario
    share: float
    points: dict[str, float]  # by noise, with the highest first
    leaves_out_remedies: bool


def noise_comparisons(data: DatasetResults) -> Iterator[WorstNoise | CostOfWrongLabels]:
    """Compare the kinds of noise, in each scenario that has several.

    A remedy hides what a noise costs, so the models are taken without one if the study has them.
    """
    for every in data.curves:
        curves = every.without_remedies()
        leaves_out_remedies = len(curves.rows) < len(every.rows)
        if len(curves.noises_with_a_start) > 1 and curves.areas:
            yield _worst_noise(curves, data, leaves_out_remedies)
            yield from _at_equal_wrong_labels(curves, leaves_out_remedies)


def _points_lost(curves: Curves, noise: str) -> pd.Series:
    """Give the mean loss since level 0, by level. Each model counts the same."""
    accuracy = curves.on_shared_seeds[noise].groupby("model").mean().mean()
    return (100 * (accuracy[0.0] - accuracy)).round(9)


def _worst_noise(curves: Curves, data: DatasetResults, leaves_out_remedies: bool) -> WorstNoise:
    def loss_by_document(noise: str) -> dict[int, NDArray[np.float64]]:
        """For each seed, how much each test document adds to the loss."""
        ends = (0.0, curves.levels[noise][-1])
        by_seed: dict[int, list[NDArray[np.float64]]] = {}
        for model, seed in curves.on_shared_seeds.index:
            start, end = (
                data.right_by_text(curves.score_keys[model, noise, x, seed]) for x in ends
            )
            by_seed.setdefault(seed, []).append(start - end)
        return {seed: np.mean(each, axis=0) for seed, each in by_seed.items()}

    costs = sorted(
        (_cost(curves, noise) for noise in curves.noises_with_a_start), key=lambda x: -x.points
    )
    means = {cost.noise: cost.points / 100 for cost in costs}
    comparison = compare_with_best(means, loss_by_document)[0]
    return WorstNoise(curves.scenario, costs[0], costs[1], comparison, leaves_out_remedies)


def _cost(curves: Curves, noise: str) -> NoiseCost:
    def rate_if_risen(name: str) -> float | None:
        rates = curves.rates(noise, name)
        return float(rates.iloc[-1]) if rates.iloc[-1] > rates.iloc[0] else None

    level, points = curves.levels[noise][-1], _points_lost(curves, noise).iloc[-1]
    return NoiseCost(
        noise, level, points, rate_if_risen("wrong_labels"), rate_if_risen("changed_texts")
    )


def _at_equal_wrong_labels(
    curves: Curves, leaves_out_remedies: bool
) -> Iterator[CostOfWrongLabels]:
    wrong = {
        noise: rates
        for noise in curves.noises_with_a_start
        if (rates := curves.rates(noise, "wrong_labels")).is_monotonic_increasing
        and rates.iloc[-1] > rates.iloc[0]
        and (curves.rates(noise, "changed_texts") == 0).all()
    }
    if len(wrong) > 1:
        share = min(rates.iloc[-1] for rates in wrong.values())
        points = {
            noise: float(np.interp(share, rates, _points_lost(curves, noise)))
            for noise, rates in wrong.items()
        }
        highest_first = dict(sorted(points.items(), key=lambda pair: -pair[1]))
        yield CostOfWrongLabels(curves.scenario, share, highest_first, leaves_out_remedies)
