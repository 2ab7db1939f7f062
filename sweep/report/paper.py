"""Table 3 of Apostolova and Kreek (2018), for any study, beside the study's reference figures."""

from collections.abc import Sequence

from sweep.report.tables import Table, shown
from sweep.results.statistics import Estimate, Point
from sweep.study.schema import Reference

_PAPERS_LEVELS = (0.5, 0.25)


def table_3(points: Sequence[Point], reference: Reference | None) -> Table | None:
    """For the points of one kind of noise. None if they lack the levels or the evaluations."""
    noise = points[0].noise
    figures = [each for each in (reference.figures if reference else ()) if each.noise == noise]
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
