"""A repair's report. Its figures are HTML and SVG, since matplotlib takes seconds to import."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count

from sweep.checking.estimates import shown
from sweep.checking.links import FolderLinks
from sweep.models.calibration import Route
from sweep.pages.problems import model_warnings
from sweep.pages.rendering import rendered
from sweep.pages.table import Table
from sweep.questions.repair import sentences as words
from sweep.questions.repair.record import FEWEST_TO_TELL, Repair, RepairFigures
from sweep.results.cells import Results
from sweep.stats.intervals import Interval
from sweep.store.folder import Folder
from sweep.wording import signed

REPORT_FILE, FIGURES_FILE = "repair.html", "repair.json"

_OBSTACLES = {
    "open rows": "the open rows first",
    "too close": "too close to tell",
    "small file": "more than the file has",
}


@dataclass(frozen=True)
class Chart:
    """Places shares and their intervals, in percent of the figure from its top left corner."""

    points: Mapping[float, Interval]  # from left to right

    @property
    def y_ticks(self) -> range:
        """The percentages that are marked."""
        low = min(point.low for point in self.points.values())
        high = max(point.high for point in self.points.values())
        step = 10 if high - low > 0.25 else 5
        return range(step * math.floor(100 * low / step), math.ceil(100 * high) + step, step)

    @property
    def x_ticks(self) -> range:
        """At most six numbers, and round ones."""
        most = int(max(self.points))
        steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
        return range(0, most + 1, next(step for step in steps if 5 * step >= most))

    def x(self, value: float) -> str:
        return f"{14 + 80 * value / max(self.points):.1f}%"

    def y(self, share: float) -> str:
        top, bottom = self.y_ticks[-1], self.y_ticks[0]
        return f"{5 + 77 * (top - 100 * share) / (top - bottom):.1f}%"


def write_repair_report(repair: Repair, results: Results, folder: Folder) -> None:
    """Write `repair.html` and `repair.json`."""
    figures, routing = repair.figures, repair.figures.routing
    folder.write(folder.path / FIGURES_FILE, figures.model_dump_json(indent=2))
    page = rendered(
        __name__,
        "page",
        **_summary(repair, in_python=False),
        repair=repair,
        links=FolderLinks.of(results.plan, folder),
        routing=routing and Chart({100 * x.share: x.precision for x in routing.curve}),
        promises=routing and _promises(routing.promises),
        class_scores=class_scores(figures),
        class_rows=_class_rows(figures),
        methods=_methods(figures),
        meanings=words.MEANINGS,
        reasons=words.REASONS,
        curve=Chart({x.checked: x.accuracy for x in figures.curve}),
        corpus=next(iter(results.plan.corpora.values())),
        model_warnings=model_warnings(results),
    )
    folder.write(folder.path / REPORT_FILE, page)


def repair_summary(repair: Repair) -> str:
    """Give the top of the report as a piece of HTML, for a notebook."""
    return rendered(__name__, "notebook", **_summary(repair, in_python=True))


def class_scores(figures: RepairFigures) -> Table:
    """List the classes of which the sample has enough rows, the largest fall in recall first."""

    def percent(share: Interval | None) -> str:
        return f"{share.estimate:.0%}" if share else "–"

    told = [(x, x.recall) for x in figures.classes if x.recall and x.in_sample >= FEWEST_TO_TELL]
    rows = [
        [
            each.label,
            f"{each.in_sample:,}",
            f"{percent(recall.before)} → {percent(recall.after)}",
            " to ".join(signed(100 * x, 0, plus=True) for x in (recall.gain.low, recall.gain.high)),
            f"{percent(each.precision_before)} → {percent(each.precision_after)}",
        ]
        for each, recall in sorted(told, key=lambda pair: pair[1].gain.estimate)
    ]
    return Table(["class", "in sample", "recall", "change", "precision"], rows, names=1)


def _summary(repair: Repair, in_python: bool) -> dict[str, object]:
    figures = repair.figures
    lines = [
        (f"{metric} {name}", getattr(change, name), None)
        for metric, change in figures.changes.items()
        for name in ("before", "after")
    ]
    return {
        "outline": words.outline(figures),
        "lines": lines if figures.is_shown else [],
        "next_steps": list(words.next_steps(repair, in_python)),
    }


def _promises(routes: tuple[Route, ...]) -> Table:
    def needed(route: Route) -> str:
        if route.share:
            return "none"
        if route.more_rows:
            return f"about {route.more_rows:,}"
        return _OBSTACLES.get(route.obstacle or "", "out of reach")

    rows = [[f"{x.precision:.0%}", f"{x.share:.0%}", needed(x)] for x in routes]
    return Table(["promised precision", "texts routed", "more rows needed"], rows, names=1)


def _methods(figures: RepairFigures) -> Table:
    rows = [
        [
            each.name + " (chosen)" * (each.name == figures.name),
            *(shown(change.after) for change in each.scores.values()),
        ]
        for each in figures.outcomes
        if each.after
    ]
    return Table(["method", *(f"true {metric}" for metric in figures.scores)], rows, names=1)


def _class_rows(figures: RepairFigures) -> Table:
    rows = [
        [x.label, f"{x.before:,}", f"{x.after:,}", f"{x.checked:,}"]
        for x in sorted(figures.classes, key=lambda x: -abs(x.after - x.before))
    ]
    return Table(["class", "before", "after", "checked"], rows, names=1)
