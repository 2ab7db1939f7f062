"""An audit's report. Its figure and matrix are HTML, since matplotlib takes seconds to import."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from sweep.checking.estimates import in_quotes, shown
from sweep.checking.links import FolderLinks
from sweep.pages.problems import model_warnings
from sweep.pages.rendering import rendered
from sweep.pages.table import Table
from sweep.questions.audit import sentences as words
from sweep.questions.audit.record import Accuracy, Audit, ClassFigures, Figures
from sweep.questions.audit.sentences import shown_p
from sweep.questions.audit.sources import coverage
from sweep.results.cells import Results
from sweep.spreadsheet import as_csv
from sweep.stats.intervals import Interval
from sweep.store.folder import Folder

FIGURES_FILE = "audit.json"

_MOST_CLASSES_IN_A_MATRIX = 20
_MOST_SOURCES_DRAWN = 8


@dataclass(frozen=True)
class Matrix:
    """The checked rows by given label and true label. Both axes have the same names."""

    names: list[str]
    counts: list[list[int]]


def write_audit_report(audit: Audit, results: Results, folder: Folder) -> None:
    """Write `report.html`, `audit.json` and `results.csv`."""
    figures = audit.figures
    folder.write(folder.results, as_csv(results.table))
    folder.write(folder.path / FIGURES_FILE, figures.model_dump_json(indent=2, exclude_none=True))
    links = FolderLinks.of(results.plan, folder)
    page = rendered(
        __name__,
        "page",
        **_summary(audit, in_python=False, is_repaired=links.is_shared),
        links=links,
        best_sources=_source_lines(figures),
        sources=_sources(figures),
        audit=audit,
        matrix=_matrix(figures),
        mistakes=_mistakes(figures),
        classes={name: _classes(each) for name, each in figures.classes.items()},
        comparisons=_comparisons(figures),
        corpus=next(iter(results.plan.corpora.values())),
        folds=len(results.plan.cells[0].evaluations[0].scores),
        warnings=model_warnings(results),
    )
    folder.write(folder.report, page)


def audit_summary(audit: Audit) -> str:
    """Give the top of the report as a piece of HTML, for a notebook."""
    return rendered(__name__, "notebook", **_summary(audit, in_python=True))


def scores_table(figures: Figures) -> Table:
    """Give the page's figure, with that of the sources, as a table for the terminal."""
    rows = [
        [name, f"{dirty.estimate:.1%}" if dirty else "", shown(true)]
        for name, true, dirty in (*_lines(figures), *_source_lines(figures))
    ]
    table = Table(["", "against your labels", "true accuracy"], rows, names=1)
    return table if figures.check else table.with_columns([0, 1], names=1)


def _summary(audit: Audit, in_python: bool, is_repaired: bool = False) -> dict[str, object]:
    return {
        "outline": words.outline(audit.figures),
        "lines": list(_lines(audit.figures)),
        "next_steps": list(words.next_steps(audit, in_python, is_repaired)),
    }


def _lines(figures: Figures) -> Iterator[tuple[str, Interval | None, Interval | None]]:
    """Give each line of the figure: a name, the true accuracy, and the score against the labels."""

    def line(name: str, accuracy: Accuracy) -> tuple[str, Interval | None, Interval]:
        return name, accuracy.true_accuracy, accuracy.dirty_accuracy

    fixes = figures.after_fixes
    for name, accuracy in figures.models.items():
        yield line(name, accuracy)
        if fixes and name in fixes.models:
            yield line(f"{name}, with your fixes", fixes.models[name])
    if figures.baseline:
        yield line(f"always {in_quotes(figures.baseline.label)}", figures.baseline)
    if wrong := figures.label_error_rate:
        right = Interval(estimate=1 - wrong.estimate, low=1 - wrong.high, high=1 - wrong.low)
        yield "your labels", right, None


def _source_lines(figures: Figures) -> list[tuple[str, Interval, None]]:
    best = (figures.sources or ())[:_MOST_SOURCES_DRAWN]
    return [
        (f"{x.name}, on {coverage(x)} of rows", x.true_accuracy, None)
        for x in best
        if x.true_accuracy
    ]


def _sources(figures: Figures) -> Table:
    rows = [
        [x.name, coverage(x), _roughly(x.true_accuracy), f"{x.checked:,}"]
        for x in figures.sources or ()
    ]
    table = Table(["source", "coverage", "true accuracy", "checked"], rows, names=1)
    return table if figures.check else table.with_columns([0, 1], names=1)


def _matrix(figures: Figures) -> Matrix | None:
    counts = Counter({(each.given, each.true): each.rows for each in figures.label_pairs})
    names = sorted({name for pair in counts for name in pair})
    if not 0 < len(names) <= _MOST_CLASSES_IN_A_MATRIX:
        return None
    return Matrix(names, [[counts[given, true] for true in names] for given in names])


def _mistakes(figures: Figures) -> Table:
    rows = [[x.given, x.true, f"{x.rows:,}"] for x in figures.label_pairs if x.given != x.true]
    return Table(["given label", "true label", "rows"], rows, names=2)


def _classes(classes: tuple[ClassFigures, ...]) -> Table:
    rows = [[x.label, _roughly(x.recall), _roughly(x.precision), f"{x.rows:,}"] for x in classes]
    return Table(["class", "recall", "precision", "true rows"], rows, names=1)


def _roughly(share: Interval | None) -> str:
    """A few rows give no tenth of a point, and a phone has no room for one."""
    return f"{share.estimate:.0%} ({100 * share.low:.0f}–{share.high:.0%})" if share else "–"


def _comparisons(figures: Figures) -> Table:
    rows = [
        [
            x.better,
            x.worse,
            f"{x.wins:,}",
            f"{x.losses:,}",
            shown_p(x.p_value_at_worst or x.p_value),
        ]
        for x in figures.comparisons
    ]
    return Table(["model", "against", "won", "lost", "p"], rows, names=2)
