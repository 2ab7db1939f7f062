"""The report's section on one kind of noise."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sweep.pages.table import Table
from sweep.questions.run.noise_kind import NoiseStatistics
from sweep.questions.run.report import curve_tables, paper
from sweep.questions.run.report.curves import draw_curves, draw_models
from sweep.questions.run.report.drawing import Drawing
from sweep.questions.run.report.heat_map import draw_heat_maps
from sweep.study.schema import Reference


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
    slopes: Table | None  # in the form of Apostolova and Kreek's Table 3
    reference: Table
    rates: Table

    @classmethod
    def of(
        cls, noise: NoiseStatistics, reference: Reference | None, all_models: Sequence[str]
    ) -> "Section":
        """Draw the figures and lay out the tables of one kind of noise."""
        points = noise.points["accuracy"]
        return cls(
            noise=noise.entry.name,
            meaning=noise.entry.meaning,
            is_added=noise.is_added,
            figures=dict(_figures(noise, reference, all_models)),
            scores=curve_tables.every_level(points),
            has_slopes=any(point.slope for point in points),
            has_gains=any(point.gains for point in points),
            slopes=paper.slopes(noise.slopes_and_gains) if noise.slopes_and_gains else None,
            reference=paper.beside_reference(noise.reference),
            rates=curve_tables.noise_rates(noise.rates),
        )


def _figures(
    noise: NoiseStatistics, reference: Reference | None, all_models: Sequence[str]
) -> Iterator[tuple[str, Drawing]]:
    """A dataset that is trained at level 0 alone has no curve, and is left to the tables."""
    with_curves = {point.dataset for point in noise.points["accuracy"] if point.level}
    for measure, every in noise.points.items():
        if not (points := [point for point in every if point.dataset in with_curves]):
            continue
        if measure == "accuracy":
            yield "curves", draw_curves(points)
        if measure != "accuracy" or len({point.model for point in points}) > 1:
            theirs = reference.figures if reference else ()
            yield measure, draw_models(points, measure, theirs, all_models)
    if noise.grids:
        yield "levels", draw_heat_maps(noise.grids)
