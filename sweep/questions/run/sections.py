"""The report's section on one kind of noise. It needs only the study and its table of results."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Self

import pandas as pd

from noise.operation import text_steps
from noise.steps import asked_rates
from sweep.pages.table import Table
from sweep.questions.run import papers
from sweep.questions.run.figures import Drawing, draw_curves, draw_heat_maps, draw_models
from sweep.questions.run.points import CurvePoint, every_level, points_of
from sweep.stats.metrics import WORDS
from sweep.study.entries import NoiseEntry
from sweep.study.schema import ReferenceFigure, Study

_MOST_MODELS = 16


@dataclass(frozen=True)
class Section:
    """The figures and tables of one kind of noise."""

    noise: str
    meaning: str
    is_added: bool  # false if every level is 0. There are then scores, and no curves
    figures: dict[str, Drawing]  # by the start of their files' names
    scores: Table
    has_slopes: bool
    has_gains: bool
    slopes: Table  # in the form of Apostolova and Kreek's Table 3
    reference: Table
    rates: Table
    test_rates: Table

    @classmethod
    def of(cls, noise: NoiseEntry, study: Study, table: pd.DataFrame) -> Self:
        """Datasets that get none of this noise are left out, unless no dataset gets any."""
        rows = table[table["noise"] == noise.variant]
        highest = (
            rows[["level", "test_level"]].max(axis=1).groupby(rows["dataset"]).transform("max")
        )
        rows = rows[highest > 0] if highest.any() else rows
        scores = points_of(rows, study.metric)
        points: dict[str, list[CurvePoint]] = {study.metric: scores}
        if len(with_f1 := rows[rows["dataset"].isin(rows.dropna(subset="binary_f1")["dataset"])]):
            points["binary_f1"] = points_of(with_f1, "binary_f1")
        reference = study.reference.figures if study.reference else ()
        # A grid's values are drawn against the level by `Tuning`, where more could be read.
        is_drawn = not noise.settings and rows["model"].nunique() <= _MOST_MODELS
        figures = dict(
            _curves(points, reference, list(table["model"].unique())) if is_drawn else ()
        )
        if reference:
            points = {"accuracy": points_of(rows)} | points
        if is_drawn and (grids := level_grids(rows, study.metric)):
            figures["levels"] = draw_heat_maps(grids)
        return cls(
            noise=noise.variant,
            meaning=noise.meaning,
            is_added=bool(highest.any()) or noise.has_fixed_noise,
            figures=figures,
            scores=every_level(scores, WORDS[study.metric]),
            has_slopes=any(point.slope for point in scores),
            has_gains=any(point.gains for point in scores),
            slopes=papers.slopes_and_gains(scores, reference * (study.metric == "accuracy")),
            reference=papers.beside_reference(points, reference),
            rates=noise_rates(noise, rows, ""),
            test_rates=noise_rates(noise, rows, "test_"),
        )


def _curves(
    by_measure: Mapping[str, Sequence[CurvePoint]],
    reference: Sequence[ReferenceFigure],
    all_models: Sequence[str],
) -> Iterator[tuple[str, Drawing]]:
    """A dataset that is trained at level 0 alone has no curve, and is left to the tables."""
    metric = next(iter(by_measure))
    with_curves = {point.dataset for point in by_measure[metric] if point.level}
    for measure, every in by_measure.items():
        if not (points := [point for point in every if point.dataset in with_curves]):
            continue
        if measure == metric:
            yield "curves", draw_curves(points, metric)
        if measure != metric or len({point.model for point in points}) > 1:
            yield measure, draw_models(points, measure, reference, all_models)


def level_grids(
    rows: pd.DataFrame, metric: str = "accuracy"
) -> dict[tuple[str, str], pd.DataFrame]:
    """Give the mean score by training level and test level, for each curve with several of both."""
    grids = {}
    for place, own in rows[rows["evaluation"] == "noisy"].groupby(["dataset", "model"], sort=False):
        means = own.groupby(["level", "test_level"])[metric].mean()
        if min(means.index.levshape) > 1 and len(means) > means.index.levshape[0]:
            grids[place] = means.unstack()
    return grids


def noise_rates(noise: NoiseEntry, rows: pd.DataFrame, side: Literal["", "test_"]) -> Table:
    """Give each rate as measured and, in brackets, as asked for. Rates that stay 0 are left out."""
    columns = {
        name: name.removeprefix(f"{side}rate_") for name in rows.filter(regex=f"^{side}rate_")
    }
    rows = rows[rows[f"{side}level"] > 0]
    # Models share their noised sets, so each seed counts once.
    by_seed = rows.groupby(["dataset", f"{side}level", "seed"], sort=False)[list(columns)].first()
    means = by_seed.groupby(level=[0, 1], sort=False).mean().rename(columns=columns)
    cells: dict[tuple[str, ...], dict[str, str]] = {}
    for (dataset, level), measured in means.dropna(how="all").iterrows():
        steps = () if noise.reads_files else noise.build().steps(level)
        asked = asked_rates(text_steps(steps) if side else steps)
        cells[dataset, f"{level:g}"] = {
            name.replace("_", " "): f"{rate:.1%}"
            + (f" ({asked[name]:.1%})" if name in asked else "")
            for name, rate in measured.dropna().items()
            if means[name].any() or asked.get(name)
        }
    shown = cells if any(cells.values()) else {}
    return Table.of_cells(["dataset", "level"], shown, names=1, empty="unknown")
