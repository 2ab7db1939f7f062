"""How each model's test accuracy holds up over all the noise on one dataset."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from sweep.analysis.statistics import Estimate

POINTS = 5


@dataclass(frozen=True)
class Curves:
    dataset: str
    evaluation: str
    rows: pd.DataFrame  # of that evaluation, one for each cell

    @classmethod
    def of_each_dataset(cls, table: pd.DataFrame) -> list["Curves"]:
        """By the first test-set evaluation that all of its models have."""
        found = []
        for dataset, rows in table.groupby("dataset", sort=False):
            own = rows[rows["test_level"].isna() | (rows["test_level"] == rows["level"])]
            cells = len(rows.drop_duplicates(["model", "noise", "level", "seed"]))
            for evaluation in ("clean", "noisy", "original"):
                if len(scored := own[own["evaluation"] == evaluation]) == cells:
                    found.append(cls(dataset, evaluation, scored))
                    break
        return [curves for curves in found if curves.areas]

    @cached_property
    def levels(self) -> dict[str, list[float]]:
        by_noise = self.rows.groupby("noise", sort=False)["level"]
        return {noise: sorted(levels.unique()) for noise, levels in by_noise}

    @property
    def sloped(self) -> list[str]:
        """The kinds of noise that have level 0 and another."""
        return [noise for noise, levels in self.levels.items() if levels[0] == 0 < levels[-1]]

    @cached_property
    def weights(self) -> pd.Series:
        """By noise and level, those of the trapezoid rule. Each curve counts the same."""
        weights: dict[tuple[str, float], float] = {}
        for noise, levels in self.levels.items():
            own = np.convolve(np.diff(levels), [0.5, 0.5]) / np.ptp(levels) if levels[1:] else [1]
            weights |= {
                (noise, level): x / len(self.levels) for level, x in zip(levels, own, strict=True)
            }
        return pd.Series(weights)

    @cached_property
    def complete(self) -> pd.DataFrame:
        """Accuracy by model and seed, then by noise and level, where all those cells finished."""
        grid = self.rows.pivot(
            index=["model", "seed"], columns=["noise", "level"], values="accuracy"
        )
        return grid.reindex(columns=self.weights.index).dropna()

    @cached_property
    def shared(self) -> pd.DataFrame:
        """That, on the seeds which all models have, if there are any: a seed sets the noise."""
        models, seeds = (self.complete.index.get_level_values(name) for name in ("model", "seed"))
        everywhere = seeds.map(seeds.value_counts()) == models.nunique()
        return self.complete[everywhere] if everywhere.any() else self.complete

    @cached_property
    def areas(self) -> dict[str, Estimate]:
        """The mean height of each model's curves, best first."""
        found = {
            model: Estimate.of(own) for model, own in (self.shared @ self.weights).groupby("model")
        }
        areas = {model: area for model, area in found.items() if area}
        return dict(sorted(areas.items(), key=lambda pair: -pair[1].mean))

    def seconds(self, model: str) -> float:
        return float(self.rows.loc[self.rows["model"] == model, "seconds"].mean())

    def lost(self, noise: str) -> pd.DataFrame:
        """Points since level 0, by model and seed, then by level."""
        return 100 * self.shared[noise].rsub(self.shared[noise][0], axis=0)

    def level_losing(self, model: str, noise: str) -> float | None:
        """Where the straight lines between the levels first fall `POINTS` below their start."""
        for (low, before), (high, after) in pairwise(self.lost(noise).loc[model].mean().items()):
            if after >= POINTS:
                return float(np.interp(POINTS, [before, after], [low, high]))
        return None

    def rates(self, noise: str, name: str) -> pd.Series:
        """As measured, by level."""
        own = self.rows[self.rows["noise"] == noise].reindex(columns=["level", f"rate_{name}"])
        return own.groupby("level")[f"rate_{name}"].mean().fillna(0)
