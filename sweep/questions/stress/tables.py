"""The tables of `stress`, for the page and the terminal."""

from sweep.pages.table import Table
from sweep.questions.stress.findings import StressFindings
from sweep.questions.stress.sentences import interval, measured, points
from sweep.stats.intervals import Interval


def ranking(found: StressFindings) -> Table:
    header = ["noise", "level", "measured rate", "texts changed"]
    header += ["accuracy", "drop, points"] * bool(found.accuracy) + ["predictions changed, %"]
    rows = []
    for each in found.damages:
        row = [each.noise, f"{each.level:g}", measured(each), f"{each.texts_changed:.1%}"]
        if each.accuracy:
            row += [f"{each.accuracy.estimate:.1%}", _with_interval(each.drop)]
        rows.append([*row, _with_interval(each.changed)])
    return Table(header, rows, names=3)


def classes(found: StressFindings) -> Table:
    figures = ["accuracy before", "after", "drop, points"] if found.accuracy else ["changed, %"]
    rows = [
        [each.name, each.becomes or "", f"{each.rows:,}"]
        + [f"{each.before:.1%}", f"{each.after:.1%}"] * bool(found.accuracy)
        + [_with_interval(each.drop)]
        for each in found.classes
    ]
    first = "class" if found.accuracy else "predicted at level 0"
    return Table([first, "most often becomes", "rows", *figures], rows, names=2)


def _with_interval(share: Interval) -> str:
    return f"{points(share.estimate)} ({interval(share)})"
