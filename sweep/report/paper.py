"""The two papers' tables, for any study, beside the study's reference figures."""

from collections.abc import Sequence

import pandas as pd

from sweep.analysis.statistics import CurvePoint, Estimate, points_of
from sweep.report.table import Table, shown
from sweep.study.schema import Reference, ReferenceFigure, Study

_MEASURES = {"accuracy": "accuracy", "binary_f1": "F1"}
_PAPERS_LEVELS = (0.5, 0.25)


def table_3(points: Sequence[CurvePoint], reference: Reference | None) -> Table | None:
    """Apostolova and Kreek's, for one kind of noise. None without its levels or evaluations."""
    noise = points[0].noise
    figures = [each for each in (reference.figures if reference else ()) if each.noise == noise]
    figures = [each for each in figures if (each.slope, each.gain) != (None, None)]
    theirs = {(each.dataset, each.model, each.level): each for each in figures}
    ours = {(p.dataset, p.model, p.level): p for p in points if p.slope}
    wanted = {*_PAPERS_LEVELS, *(each.level for each in figures)}
    levels = sorted(wanted & {level for _, _, level in ours}, reverse=True)
    compared = bool(theirs.keys() & ours.keys())
    if not compared and (len(levels) < 2 or not any("dirty-cv" in p.gains for p in points)):
        return None

    header = ["dataset", "model"]
    for measure in ("slope", "gain"):
        for level in levels:
            header += [f"{measure} at {level:g}"] + ["reference"] * compared
    rows = []
    for curve in dict.fromkeys((point.dataset, point.model) for point in points):
        row = list(curve)
        for measure, digits in (("slope", 2), ("gain", 1)):
            for level in levels:
                point, figure = ours.get((*curve, level)), theirs.get((*curve, level))
                own = point and (point.slope if measure == "slope" else point.gains.get("dirty-cv"))
                other = getattr(figure, measure, None)
                row.append(shown(own, digits) if own else "")
                row += ["" if other is None else shown(Estimate(other, None, 1), digits)] * compared
        rows.append(row)
    return Table(header, rows, names=2)


def table_1(study: Study, table: pd.DataFrame) -> Table:
    """Malykh and Lyalin's: the test scores with neither noise nor spell-checking."""
    unchecked = [dataset.name for dataset in study.datasets if not dataset.spellcheck]
    rows = table[table["dataset"].isin(unchecked) & (table["level"] == 0)]
    rows = rows[rows["evaluation"].isin(["clean", "original"])]  # the same, on these datasets
    theirs: dict[tuple[str, ...], str] = {
        (each.dataset, each.model, measure): _as_given(getattr(each, measure))
        for each in (study.reference.figures if study.reference else ())
        for measure in _MEASURES
        if not each.level and "cv" not in each.evaluation and getattr(each, measure) is not None
    }
    columns: dict[tuple[str, str], list[str]] = {}
    curves = rows.drop_duplicates(["dataset", "model", "seed"]).groupby(
        ["dataset", "model"], sort=False
    )
    for measure, name in _MEASURES.items():
        ours = [Estimate.of(seeds[measure]) for _, seeds in curves]
        columns[measure, name] = [
            shown(each, 3) if each or measure == "accuracy" else "" for each in ours
        ]
        columns[measure, "reference"] = [theirs.get((*curve, measure), "") for curve, _ in curves]
    filled = {place: column for place, column in columns.items() if any(column)}
    body = [[*curve, *row] for (curve, _), *row in zip(curves, *filled.values(), strict=True)]
    return Table(["dataset", "model", *(name for _, name in filled)], body, names=2)


def beside_reference(table: pd.DataFrame, figures: Sequence[ReferenceFigure]) -> Table:
    """Each reference score that these results have a counterpart for."""
    rows = []
    for measure, name in _MEASURES.items():
        ours = {(p.dataset, p.model, p.noise, p.level): p.scores for p in points_of(table, measure)}
        for each in figures:
            own = ours.get((each.dataset, each.model, each.noise, each.level), {})
            if each.evaluation in own and (other := getattr(each, measure)) is not None:
                place = [each.dataset, f"{each.evaluation} {name}", each.model, f"{each.level:g}"]
                rows.append([*place, shown(own[each.evaluation], 3), _as_given(other)])
    return Table(["dataset", "score", "model", "level", "ours", "reference"], rows, names=3)


def _as_given(score: float) -> str:
    return f"{score:.3f}".removesuffix("0")
