"""A study's figures in the form that two papers give theirs, beside its `reference` figures."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from sweep.questions.run.points import CurvePoint
from sweep.stats.intervals import Estimate
from sweep.study.schema import Reference, ReferenceFigure, Study

MEASURES = ("accuracy", "binary_f1")
_PAPERS_LEVELS = (0.5, 0.25)

_Place = tuple[str, str, float]  # dataset, model and level


@dataclass(frozen=True)
class SlopesAndGains:
    """What Table 3 of Apostolova and Kreek shows, for one kind of noise."""

    levels: tuple[float, ...]  # falling
    ours: dict[_Place, CurvePoint]
    theirs: dict[_Place, ReferenceFigure]  # empty unless one of them has a counterpart


@dataclass(frozen=True)
class ReferenceScore:
    """One of our scores beside the reference's."""

    figure: ReferenceFigure
    measure: str
    ours: Estimate | None
    theirs: float


@dataclass(frozen=True)
class UnchangedScores:
    """A row of Table 1 of Malykh and Lyalin: test scores with no noise and no spell-checking."""

    dataset: str
    model: str
    ours: dict[str, Estimate | None]  # by measure
    theirs: dict[str, float]


def slopes_and_gains(
    points: Sequence[CurvePoint], reference: Reference | None
) -> SlopesAndGains | None:
    """Give None if the study has neither reference figures nor the paper's levels and gains."""
    theirs = {
        (each.dataset, each.model, each.level): each
        for each in _figures(reference)
        if each.noise == points[0].noise and (each.slope, each.gain) != (None, None)
    }
    ours = {(point.dataset, point.model, point.level): point for point in points}
    sloped = {place for place, point in ours.items() if point.slope}
    wanted = {*_PAPERS_LEVELS, *(level for _, _, level in theirs)}
    levels = tuple(sorted(wanted & {level for _, _, level in sloped}, reverse=True))
    if theirs.keys() & sloped:
        return SlopesAndGains(levels, ours, theirs)
    has_gains = any("dirty-cv" in point.gains for point in points)
    return SlopesAndGains(levels, ours, {}) if len(levels) > 1 and has_gains else None


def reference_scores(
    points: Mapping[str, Sequence[CurvePoint]], reference: Reference | None
) -> Iterator[ReferenceScore]:
    """Pair each reference score with its counterpart among the points of the same measure."""
    for measure, own in points.items():
        ours = {(p.dataset, p.model, p.noise, p.level): p.scores for p in own}
        for each in _figures(reference):
            scores = ours.get((each.dataset, each.model, each.noise, each.level), {})
            if each.evaluation in scores and (theirs := getattr(each, measure)) is not None:
                yield ReferenceScore(each, measure, scores[each.evaluation], theirs)


def unchanged_scores(study: Study, table: pd.DataFrame) -> Iterator[UnchangedScores]:
    """Give the scores at level 0 on the datasets that are not spell-checked."""
    names = [dataset.name for dataset in study.datasets if not dataset.spellcheck]
    rows = table[table["dataset"].isin(names) & (table["level"] == 0)]
    rows = rows[rows["evaluation"].isin(["clean", "original"])]  # the same, on these datasets
    for (dataset, model), own in rows.groupby(["dataset", "model"], sort=False):
        theirs = {
            measure: getattr(each, measure)
            for each in _figures(study.reference)
            if (each.dataset, each.model, each.level) == (dataset, model, 0)
            for measure in MEASURES
            if "cv" not in each.evaluation and getattr(each, measure) is not None
        }
        ours = {x: Estimate.of(own.groupby("seed")[x].first()) for x in MEASURES}
        yield UnchangedScores(dataset, model, ours, theirs)


def _figures(reference: Reference | None) -> tuple[ReferenceFigure, ...]:
    return reference.figures if reference else ()
