"""The statistics of one kind of noise. They need only the study and its table of results."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from noise.steps import asked_rates
from sweep.questions.run.points import CurvePoint, points_of
from sweep.questions.run.reference import (
    MEASURES,
    ReferenceScore,
    SlopesAndGains,
    reference_scores,
    slopes_and_gains,
)
from sweep.study.entries import NoiseEntry
from sweep.study.schema import Study


@dataclass(frozen=True)
class LevelGrid:
    """One model's mean accuracy, with a row per training level and a column per test level."""

    dataset: str
    model: str
    accuracy: pd.DataFrame
    is_best: pd.DataFrame  # true where a training level does best in its column


@dataclass(frozen=True)
class NoiseRates:
    """What one level did to one dataset's training rows, and what it asked for, by rate."""

    dataset: str
    level: float
    measured: dict[str, float]
    asked: dict[str, float]


@dataclass(frozen=True)
class NoiseStatistics:
    """All that the report's section on one kind of noise shows."""

    entry: NoiseEntry
    points: dict[str, list[CurvePoint]]  # by measure. Accuracy is always there
    is_added: bool  # false if no training or test set has a level above 0
    grids: tuple[LevelGrid, ...]
    rates: tuple[NoiseRates, ...]
    slopes_and_gains: SlopesAndGains | None
    reference: tuple[ReferenceScore, ...]


def noise_statistics(noise: NoiseEntry, study: Study, table: pd.DataFrame) -> NoiseStatistics:
    """Datasets that get none of this noise are left out, unless no dataset gets any."""
    rows = table[table["noise"] == noise.name]
    highest = rows[["level", "test_level"]].max(axis=1).groupby(rows["dataset"]).transform("max")
    rows = rows[highest > 0] if highest.any() else rows
    points = {"accuracy": points_of(rows)}
    for measure in MEASURES[1:]:
        if len(measured := rows[rows["dataset"].isin(rows.dropna(subset=measure)["dataset"])]):
            points[measure] = points_of(measured, measure)
    return NoiseStatistics(
        entry=noise,
        points=points,
        is_added=bool(highest.any()),
        grids=tuple(level_grids(rows)),
        rates=tuple(_rates(noise, points["accuracy"])),
        slopes_and_gains=slopes_and_gains(points["accuracy"], study.reference),
        reference=tuple(reference_scores(points, study.reference)),
    )


def level_grids(rows: pd.DataFrame) -> Iterator[LevelGrid]:
    """Give a grid for each curve of one noise that has several training levels and test levels."""
    noisy = rows[rows["evaluation"] == "noisy"]
    for (dataset, model), own in noisy.groupby(["dataset", "model"], sort=False):
        means = own.groupby(["level", "test_level"])["accuracy"].mean()
        if min(means.index.levshape) > 1 and len(means) > means.index.levshape[0]:
            grid = means.unstack()
            yield LevelGrid(dataset, model, grid, grid == grid.max())


def _rates(noise: NoiseEntry, points: Sequence[CurvePoint]) -> Iterator[NoiseRates]:
    """Models share their noised sets, so take the rates of the one with most finished seeds."""
    by_seeds = sorted(points, key=lambda point: point.seeds - point.unfinished)
    fullest = {(point.dataset, point.level): point.rates for point in by_seeds}
    for dataset, level in dict.fromkeys((point.dataset, point.level) for point in points):
        if level and fullest[dataset, level]:
            asked = {} if noise.reads_files else asked_rates(noise.build().steps(level))
            yield NoiseRates(dataset, level, fullest[dataset, level], asked)
