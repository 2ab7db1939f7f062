"""A repair's report. Its figures are HTML and SVG, since matplotlib takes seconds to import."""

import math
from dataclasses import dataclass
from itertools import count

from sweep.checking.estimates import shown
from sweep.pages.problems import model_warnings
from sweep.pages.rendering import rendered
from sweep.pages.table import Table
from sweep.questions.repair import sentences as words
from sweep.questions.repair.record import CurvePoint, Repair, RepairFigures
from sweep.results.cells import Results
from sweep.store.folder import Folder

REPORT_FILE, FIGURES_FILE = "repair.html", "repair.json"


@dataclass(frozen=True)
class CurveAxes:
    """Places the curve's points, in percent of the figure from its top left corner."""

    points: tuple[CurvePoint, ...]

    @property
    def ticks(self) -> range:
        """The percentages that are marked on the axis of accuracy."""
        low = min(point.accuracy.low for point in self.points)
        high = max(point.accuracy.high for point in self.points)
        step = 10 if high - low > 0.25 else 5
        return range(step * math.floor(100 * low / step), math.ceil(100 * high) + step, step)

    @property
    def row_ticks(self) -> range:
        """The numbers of rows that are marked: at most six, and round ones."""
        most = self.points[-1].checked
        steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
        return range(0, most + 1, next(step for step in steps if 5 * step >= most))

    def x(self, checked: int) -> str:
        return f"{12 + 84 * checked / self.points[-1].checked:.1f}%"

    def y(self, accuracy: float) -> str:
        top, bottom = self.ticks[-1], self.ticks[0]
        return f"{5 + 77 * (top - 100 * accuracy) / (top - bottom):.1f}%"


def write_repair_report(repair: Repair, results: Results, folder: Folder) -> None:
    """Write `repair.html` and `repair.json`."""
    figures = repair.figures
    folder.write(folder.path / FIGURES_FILE, figures.model_dump_json(indent=2))
    page = rendered(
        __name__,
        "page",
        **_summary(repair, in_python=False),
        repair=repair,
        methods=_methods(figures),
        meanings=words.MEANINGS,
        axes=CurveAxes(figures.curve),
        curve=_curve(figures),
        classes=_classes(figures),
        corpus=next(iter(results.plan.corpora.values())),
        model_warnings=model_warnings(results),
    )
    folder.write(folder.path / REPORT_FILE, page)


def repair_summary(repair: Repair) -> str:
    """Give the top of the report as a piece of HTML, for a notebook."""
    return rendered(__name__, "notebook", **_summary(repair, in_python=True))


def _summary(repair: Repair, in_python: bool) -> dict[str, object]:
    figures = repair.figures
    lines = [
        (f"before: {figures.baseline}", figures.before, None),
        (f"after: {figures.name}", figures.after, None),
    ]
    return {
        "lead": words.lead(figures),
        "lines": lines if figures.after and not figures.kept_model else [],
        "details": list(words.details(figures)),
        "warnings": list(words.warnings(figures)),
        "next_steps": list(words.next_steps(repair, in_python)),
    }


def _methods(figures: RepairFigures) -> Table:
    rows = [
        [
            each.model,
            each.remedy
            + " (chosen)" * ((each.model, each.remedy) == (figures.model, figures.remedy)),
            shown(each.after),
            words.points(
                None if each.model == figures.baseline and each.remedy == "none" else each.gain
            ),
        ]
        for each in figures.outcomes
        if each.after
    ]
    return Table(["model", "remedy", "true accuracy", "gain"], rows, names=2)


def _curve(figures: RepairFigures) -> Table:
    rows = [
        [
            f"{x.checked:,}" + " (extrapolated)" * x.extrapolated,
            shown(x.accuracy),
            words.roughly(x.gain),
        ]
        for x in figures.curve
    ]
    return Table(["rows checked", "true accuracy", "gain over now"], rows, names=1)


def _classes(figures: RepairFigures) -> Table:
    rows = [
        [x.label, f"{x.before:,}", f"{x.after:,}", f"{x.checked:,}", "lost half" * x.lost_half]
        for x in sorted(figures.classes, key=lambda x: -abs(x.after - x.before))
    ]
    return Table(["class", "rows before", "rows after", "checked", ""], rows, names=1)
