"""The test accuracy of every model on one dataset, as curves over the level of each noise."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from sweep.stats.intervals import Estimate
from trainables.remedies.none import NoRemedy

Scenario = Literal["clean", "noisy", "original", "highest-test", "noisy-test"]
"""Where the noise is. In the first three, the level is that of the training rows, and the score is
the evaluation of that name. `noisy` at test level 0 is `clean` too. `highest-test` has the training
rows' level and the highest of `test_levels`, for a noise whose curve the first three do not finish.
In `noisy-test`, training has no added noise and the level is the test set's."""

CELL = ["model", "noise", "level", "seed"]
"""The columns that tell one dataset's cells apart, in `Results.by_method`."""


@dataclass(frozen=True)
class Curves:
    """One dataset's curves in one scenario."""

    scenario: Scenario
    rows: pd.DataFrame  # one for each model, noise, level and seed

    @cached_property
    def levels(self) -> dict[str, list[float]]:
        """The levels of each kind of noise, in rising order."""
        by_noise = self.rows.groupby("noise", sort=False)["level"]
        return {noise: sorted(levels.unique()) for noise, levels in by_noise}

    @property
    def noises_with_a_start(self) -> list[str]:
        """The kinds of noise that have level 0 and a higher one, so that a loss can be measured."""
        return [noise for noise, levels in self.levels.items() if levels[0] == 0 < levels[-1]]

    @cached_property
    def weights(self) -> pd.Series:
        """The trapezoid rule's weight for each noise and level. Each kind counts the same."""
        weights: dict[tuple[str, float], float] = {}
        for noise, levels in self.levels.items():
            own = np.convolve(np.diff(levels), [0.5, 0.5]) / np.ptp(levels) if levels[1:] else [1]
            weights |= {
                (noise, level): x / len(self.levels) for level, x in zip(levels, own, strict=True)
            }
        return pd.Series(weights)

    @cached_property
    def complete(self) -> pd.DataFrame:
        """Accuracy, with a row for each model and seed whose cells all finished.

        There is a column for each noise and level.
        """
        grid = self.rows.pivot(
            index=["model", "seed"], columns=["noise", "level"], values="accuracy"
        )
        return grid.reindex(columns=self.weights.index).dropna()

    @cached_property
    def on_shared_seeds(self) -> pd.DataFrame:
        """The rows of `complete` whose seed all models have, or all rows if no seed is shared."""
        models, seeds = (self.complete.index.get_level_values(name) for name in ("model", "seed"))
        everywhere = seeds.map(seeds.value_counts()) == models.nunique()
        return self.complete[everywhere] if everywhere.any() else self.complete

    @cached_property
    def areas(self) -> dict[str, Estimate]:
        """The mean height of each model's curves, with the highest first."""
        by_model = (self.on_shared_seeds @ self.weights).groupby("model")
        areas = {model: area for model, own in by_model if (area := Estimate.of(own))}
        return dict(sorted(areas.items(), key=lambda pair: -pair[1].mean))

    @cached_property
    def score_keys(self) -> dict[tuple[str, str, float, int], str]:
        """The key of the score of each model, noise, level and seed."""
        return dict(self.rows.set_index(CELL)["score_keys"].items())

    def of_noise(self, noise: str) -> "Curves":
        """Keep one kind of noise, so that cells which failed under another do not matter."""
        return replace(self, rows=self.rows[self.rows["noise"] == noise])

    def without_remedies(self) -> "Curves":
        """Keep the models that were trained with no remedy, unless there is no such model."""
        if "remedy" not in self.rows or not (plain := self.rows["remedy"] == NoRemedy.kind).any():
            return self
        return replace(self, rows=self.rows[plain])

    def rates(self, noise: str, name: str) -> pd.Series:
        """Give a rate as it was measured on the training rows, by level. NaN is "not known"."""
        own = self.of_noise(noise).rows.reindex(columns=["level", f"rate_{name}"])
        return own.groupby("level")[f"rate_{name}"].mean()


def curves_of(rows: pd.DataFrame) -> list[Curves]:
    """Give the curves of each scenario in one dataset's results.

    A scenario leaves out a noise for which it only repeats scores. Under label noise, for
    example, `noisy` is the same score as `clean`. It also leaves out a noise that has only level
    0, unless all do.
    """
    clean, noisy, original = (rows[rows["evaluation"] == x] for x in ("clean", "noisy", "original"))
    clean = pd.concat([clean, _tested_at_0(noisy)], ignore_index=True).drop_duplicates(CELL)
    alike, untrained = noisy[noisy["test_level"] == noisy["level"]], noisy[noisy["level"] == 0]
    scenarios: dict[Scenario, pd.DataFrame] = {
        "clean": clean,
        "noisy": _with_start(alike, clean),
        "original": original,
        "highest-test": _at_highest_test_level(noisy, pd.concat([clean, alike, original])),
        "noisy-test": _with_start(untrained.assign(level=untrained["test_level"]), clean),
    }
    found, seen = [], set[str]()
    for scenario, own in scenarios.items():
        is_new = own["score_keys"].notna() & ~own["score_keys"].isin(seen)
        if is_new.any():
            kept = own[own["noise"].isin(own.loc[is_new, "noise"])]
            is_added = kept.groupby("noise")["level"].transform("max") > 0
            found.append(Curves(scenario, kept[is_added] if is_added.any() else kept))
            seen.update(own["score_keys"].dropna())
    return found


def _tested_at_0(noisy: pd.DataFrame) -> pd.DataFrame:
    """Give the scores on test text without noise, of the curves that have one above level 0."""
    rows = noisy[noisy["test_level"] == 0]
    return rows[rows.groupby(["model", "noise"])["level"].transform("max") > 0]


def _at_highest_test_level(noisy: pd.DataFrame, told: pd.DataFrame) -> pd.DataFrame:
    """Leave out the curves whose highest training level is among the rows `told`."""
    highest = noisy.groupby(["model", "noise"])[["level", "test_level"]].transform("max")
    ends = pd.MultiIndex.from_arrays([noisy["model"], noisy["noise"], highest["level"]])
    is_told = ends.isin(pd.MultiIndex.from_frame(told[["model", "noise", "level"]]))
    return noisy[(noisy["test_level"] == highest["test_level"]) & (highest["level"] > 0) & ~is_told]


def _with_start(noisy: pd.DataFrame, clean: pd.DataFrame) -> pd.DataFrame:
    """Where `test_levels` lacks 0, a noisy curve starts from `clean`, which is the same score."""
    start = clean[clean["level"] == 0].merge(noisy[["model", "noise"]].drop_duplicates())
    return pd.concat([noisy, start], ignore_index=True).drop_duplicates(CELL)
