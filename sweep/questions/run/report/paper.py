"""The tables that two papers print, for any study, beside the study's reference figures."""

from collections.abc import Sequence

from sweep.pages.table import Table, with_margin
from sweep.questions.run.reference import ReferenceScore, SlopesAndGains, UnchangedScores
from sweep.stats.intervals import Estimate

_HEADINGS = {"accuracy": "accuracy", "binary_f1": "F1"}


def slopes(found: SlopesAndGains) -> Table:
    """Lay out Table 3 of Apostolova and Kreek, for one kind of noise."""
    columns = [(measure, level) for measure in ("slope", "gain") for level in found.levels]
    header = ["dataset", "model"]
    for measure, level in columns:
        header += [f"{measure} at {level:g}"] + ["reference"] * bool(found.theirs)
    rows = []
    for dataset, model in dict.fromkeys(place[:2] for place in found.ours):
        row = [dataset, model]
        for measure, level in columns:
            point, digits = found.ours.get((dataset, model, level)), 2 if measure == "slope" else 1
            ours = point and (point.slope if measure == "slope" else point.gains.get("dirty-cv"))
            row.append(with_margin(ours, digits) if ours else "")
            if found.theirs:
                theirs = getattr(found.theirs.get((dataset, model, level)), measure, None)
                row.append("" if theirs is None else with_margin(Estimate(theirs, None, 1), digits))
        rows.append(row)
    return Table(header, rows, names=2)


def unchanged(scores: Sequence[UnchangedScores]) -> Table:
    """Lay out Table 1 of Malykh and Lyalin. A column with nothing in it is left out."""
    columns = []
    for measure, heading in _HEADINGS.items():
        ours = (each.ours[measure] for each in scores)
        theirs = (each.theirs.get(measure) for each in scores)
        columns += [
            (heading, [with_margin(x, 3) if x or measure == "accuracy" else "" for x in ours]),
            ("reference", ["" if x is None else _as_published(x) for x in theirs]),
        ]
    filled = [(heading, cells) for heading, cells in columns if any(cells)]
    rows = [
        [each.dataset, each.model, *(cells[number] for _, cells in filled)]
        for number, each in enumerate(scores)
    ]
    return Table(["dataset", "model", *(heading for heading, _ in filled)], rows, names=2)


def beside_reference(scores: Sequence[ReferenceScore]) -> Table:
    """Give a row for each reference score, with our own score beside it."""
    rows = [
        [
            each.figure.dataset,
            f"{each.figure.evaluation} {_HEADINGS[each.measure]}",
            each.figure.model,
            f"{each.figure.level:g}",
            with_margin(each.ours, 3),
            _as_published(each.theirs),
        ]
        for each in scores
    ]
    return Table(["dataset", "score", "model", "level", "ours", "reference"], rows, names=3)


def _as_published(score: float) -> str:
    return f"{score:.3f}".removesuffix("0")
