"""The report's section on one kind of noise."""

from dataclasses import dataclass
from functools import cache, partial

import pandas as pd

from noise.steps import asked_rates
from sweep.analysis.statistics import points_of
from sweep.report import tables
from sweep.report.curves import draw_curves, draw_models
from sweep.report.drawing import MEASURES, Drawing
from sweep.report.heat_map import accuracy_grids, draw_heat_maps
from sweep.report.paper import beside_reference, table_3
from sweep.report.table import Table
from sweep.study.entries import NoiseEntry
from sweep.study.schema import Study


@dataclass(frozen=True)
class Section:
    noise: str
    meaning: str
    figures: dict[str, Drawing]  # by the start of their files' names
    table_3: Table | None
    slopes: Table
    has_slopes_or_gains: bool
    reference: Table
    rates: Table

    @classmethod
    def of(cls, noise: NoiseEntry, study: Study, table: pd.DataFrame) -> "Section":
        rows = table[table["noise"] == noise.name]
        noised = rows.groupby("dataset")["level"].transform("max") > 0
        rows = rows[noised] if noised.any() else rows  # the others are in the table of level 0
        points = points_of(rows)
        theirs = study.reference.figures if study.reference else ()

        figures = {"curves": draw_curves(points)}
        for measure in MEASURES:
            measured = rows[rows["dataset"].isin(rows.dropna(subset=measure)["dataset"])]
            if measured["model"].nunique() > 1 or (len(measured) and measure != "accuracy"):
                figures[measure] = draw_models(points_of(measured, measure), measure, theirs)
        if grids := accuracy_grids(rows):
            figures["levels"] = draw_heat_maps(grids)
        return cls(
            noise=noise.name,
            meaning=noise.meaning,
            figures=figures,
            table_3=table_3(points, study.reference),
            slopes=tables.slopes_and_gains(points),
            has_slopes_or_gains=any(point.slope or point.gains for point in points),
            reference=beside_reference(rows, theirs),
            rates=tables.measured_noise(points, cache(partial(_asked, noise))),
        )


def _asked(noise: NoiseEntry, level: float) -> dict[str, float]:
    return {} if noise.reads_files else asked_rates(noise.build().steps(level))
