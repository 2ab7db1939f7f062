"""What each kind of noise costs each model."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from sweep.questions.run.curves import Scenario
from sweep.questions.run.dataset import DatasetResults

POINTS = 5
"""The loss of accuracy, in points, whose level is reported."""

_ORDER: tuple[Scenario, ...] = ("clean", "noisy-test", "noisy", "original", "highest-test")


@dataclass(frozen=True)
class ModelLoss:
    """One model's mean accuracy at the two ends of a curve."""

    model: str
    start: float | None  # at level 0, if that was run
    end: float  # at the highest level
    level_losing: float | None  # where it has first lost `POINTS` points, if it ever does
    beats_baseline: bool  # at the highest level
    has_remedy: bool


@dataclass(frozen=True)
class NoiseLoss:
    """What one kind of noise costs in one scenario."""

    scenario: Scenario
    noise: str
    level: float  # the highest
    models: tuple[ModelLoss, ...]  # those with a whole curve. The greatest loss comes first
    leaves_out_remedies: bool = False

    def without_remedies(self) -> "NoiseLoss":
        """Keep the models that were trained with no remedy, unless there is no such model."""
        plain = tuple(each for each in self.models if not each.has_remedy)
        if 0 < len(plain) < len(self.models):
            return replace(self, models=plain, leaves_out_remedies=True)
        return self


def losses(data: DatasetResults) -> Iterator[NoiseLoss]:
    """Give a loss for every kind of noise, in every scenario in which it has its own scores."""
    in_order = sorted(data.curves, key=lambda curves: _ORDER.index(curves.scenario))
    for noise in data.rows["noise"].unique():
        for curves in in_order:
            level = curves.levels.get(noise, [0])[-1]
            if not level or (complete := curves.of_noise(noise).complete).empty:
                continue
            means = complete[noise].groupby("model").mean()
            models = [_loss(model, curve, data) for model, curve in means.iterrows()]
            models.sort(key=lambda each: each.end - (each.start or 0))
            yield NoiseLoss(curves.scenario, noise, level, tuple(models))


def _loss(model: str, curve: pd.Series, data: DatasetResults) -> ModelLoss:
    start, end = curve.get(0.0), curve.iloc[-1]
    level = None if start is None else _level_losing((100 * (start - curve)).round(9))
    beats_baseline = round(end - data.baseline, 9) > 0
    return ModelLoss(model, start, end, level, beats_baseline, model in data.models_with_remedies)


def _level_losing(lost: pd.Series) -> float | None:
    """Find where the straight lines between the levels first reach a loss of `POINTS`."""
    for (low, before), (high, after) in pairwise(lost.items()):
        if after >= POINTS:
            return float(np.interp(POINTS, [before, after], [low, high]))
    return None
