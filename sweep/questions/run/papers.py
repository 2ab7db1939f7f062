"""The tables that two papers print, for any study, beside the study's reference figures."""

from collections.abc import Mapping, Sequence

import pandas as pd

from sweep.pages.table import Table, with_margin
from sweep.questions.run.curves import Averaging
from sweep.questions.run.points import CurvePoint
from sweep.stats.metrics import WORDS
from sweep.study.schema import ReferenceFigure, Study
from sweep.wording import signed

_PAPERS_LEVELS = (0.5, 0.25)


def slopes_and_gains(points: Sequence[CurvePoint], reference: Sequence[ReferenceFigure]) -> Table:
    """Lay out Table 3 of Apostolova and Kreek, for one kind of noise.

    It has no rows if the study has neither reference figures nor the paper's levels and gains.
    """
    theirs = {
        (each.dataset, each.model, each.level): each
        for each in reference
        if each.noise == points[0].noise and (each.slope, each.gain) != (None, None)
    }
    ours = {(point.dataset, point.model, point.level): point for point in points}
    sloped = {place for place, point in ours.items() if point.slope}
    wanted = {*_PAPERS_LEVELS, *(level for _, _, level in theirs)}
    levels = sorted(wanted & {level for _, _, level in sloped}, reverse=True)
    has_theirs = bool(theirs.keys() & sloped)
    if not has_theirs and (len(levels) < 2 or not any("dirty-cv" in x.gains for x in points)):
        return Table([], [], names=0)

    columns = [(measure, level) for measure in ("slope", "gain") for level in levels]
    header = ["dataset", "model"]
    for measure, level in columns:
        header += [f"{measure} at {level:g}"] + ["reference"] * has_theirs
    rows = []
    for dataset, model in dict.fromkeys(place[:2] for place in ours):
        row = [dataset, model]
        for measure, level in columns:
            point, digits = ours.get((dataset, model, level)), 2 if measure == "slope" else 1
            own = point and (point.slope if measure == "slope" else point.gains.get("dirty-cv"))
            row.append(with_margin(own, digits) if own else "")
            published = getattr(theirs.get((dataset, model, level)), measure, None)
            row += ["" if published is None else signed(published, digits)] * has_theirs
        rows.append(row)
    return Table(header, rows, names=2)


def beside_reference(
    points: Mapping[str, Sequence[CurvePoint]], reference: Sequence[ReferenceFigure]
) -> Table:
    """Give a row for each reference score that has a counterpart among that measure's points."""
    rows = []
    for measure, own in points.items():
        ours = {(p.dataset, p.model, p.noise, p.level): p.scores for p in own}
        for each in reference:
            scores = ours.get((each.dataset, each.model, each.noise, each.level), {})
            if each.evaluation in scores and (theirs := getattr(each, measure, None)) is not None:
                score = f"{each.evaluation} {WORDS[measure]}"
                figures = with_margin(scores[each.evaluation], 3), _as_published(theirs)
                rows.append([each.dataset, score, each.model, f"{each.level:g}", *figures])
    return Table(["dataset", "score", "model", "level", "ours", "reference"], rows, names=3)


def unchanged_scores(study: Study, table: pd.DataFrame) -> Table:
    """Lay out Table 1 of Malykh and Lyalin: test scores with no noise and no spell-checking."""
    main = {dataset.name: dataset for dataset in reversed(study.datasets)}
    names = [name for name, dataset in main.items() if not dataset.spellcheck]
    scores = table[table["dataset"].isin(names) & (table["level"] == 0)]
    scores = scores[scores["evaluation"].isin(["clean", "original"])]  # the same, on these datasets
    measures = dict.fromkeys([study.metric, "accuracy", "binary_f1"])
    theirs = {
        (each.dataset, each.model, measure): _as_published(score)
        for each in (study.reference.figures if study.reference else ())
        for measure in measures
        if each.level == 0 and "cv" not in each.evaluation
        if (score := getattr(each, measure, None)) is not None
    }
    header = ["dataset", "model", *(x for name in measures for x in (WORDS[name], "reference"))]
    rows = []
    for (dataset, model), own in scores.groupby(["dataset", "model"], sort=False):
        rows.append(row := [dataset, model])
        for measure in measures:
            ours = Averaging.of(own).score(own.groupby("seed")[measure].first())
            row.append(with_margin(ours, 3) if ours or measure == study.metric else "")
            row.append(theirs.get((dataset, model, measure), ""))
    filled = [number for number in range(len(header)) if any(row[number] for row in rows)]
    return Table(header, rows, names=2).with_columns(filled, names=2)


def _as_published(score: float) -> str:
    return f"{score:.3f}".removesuffix("0")
