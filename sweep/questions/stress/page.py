"""The report of `stress`, its tables, and the result that a notebook shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sweep.pages.rendering import rendered
from sweep.pages.table import Table
from sweep.questions.stress.findings import StressFindings, StressTest
from sweep.questions.stress.sentences import (
    interval,
    measured,
    named,
    points,
    sentences,
    verdict,
    warnings,
)
from sweep.results.cells import Results
from sweep.spreadsheet import as_csv
from sweep.stats.intervals import Interval
from sweep.store.folder import Folder
from sweep.study.loading import stored_study


@dataclass(frozen=True, repr=False)
class StressResult(StressFindings):
    """What `sweep.stress` gives. A notebook shows its findings and its ranking of the noises.

    A share has an `estimate`, and the `low` and `high` end of its 95% interval.

    Attributes:
        accuracy: The share of untouched texts that the model has right, or None without labels.
        damages: One for each noise and level, the largest drop first. Each has `noise`, `level`,
            the measured `rates` and `characters_changed`, and the shares `accuracy`, `drop` and
            `changed`.
        is_clear: Whether the largest drop is above 0, allowing for its having been picked.
        baseline: The commonest class: its `name`, its `share`, and whether it `is_beaten`.
        comparison: The `damages` whose measured rates are nearest, one for each noise.
        classes: What the noise of the largest drop does to each class.
        edits: The smallest edits that changed a prediction.
        table: The rows of `results.csv`.
        report: The path of `report.html`.
    """

    report: Path

    def __repr__(self) -> str:
        return "\n".join(filter(None, [*warnings(self), *sentences(self), verdict(self)]))

    def _repr_html_(self) -> str:
        return notebook_html(self)


def write_stress_report(results: Results, found: StressFindings | None, folder: Folder) -> None:
    """Without findings, the page lists the cells that did not finish, and no earlier page stays."""
    plan = results.plan
    table = found.table if found else results.table.assign(changed=None)
    folder.write(folder.results, as_csv(table))
    folder.write(folder.study, plan.study)
    page = rendered(
        __name__,
        "page",
        test=StressTest(**plan.details),
        study=stored_study(plan.study),
        notes=[note for corpus in plan.corpora.values() for note in corpus.notes],
        unfinished=results.unfinished,
        **_parts(found) if found else {},
    )
    folder.write(folder.report, page)


def notebook_html(found: StressFindings) -> str:
    """Give the top of the report and its first table as a piece of HTML."""
    title = f"Stress test of {found.test.model} on {found.test.file}"
    return rendered(__name__, "notebook", title=title, **_parts(found))


def _parts(found: StressFindings) -> dict[str, Any]:
    return {
        "found": found,
        "verdict": verdict(found),
        "warnings": list(warnings(found)),
        "sentences": sentences(found),
        "worst": named(found.damages[0]),
        "ranking": ranking(found),
        "ranking_bars": _bars([each.drop for each in found.damages]),
        "classes": _classes(found),
        "class_bars": _bars([each.drop for each in found.classes]),
    }


def _bars(drops: Sequence[Interval]) -> list[tuple[float, ...]]:
    """Give the places of 0, the estimate and the interval's ends, on one scale from 0 to 100."""
    least, most = min(0, *(x.low for x in drops)), max(0.01, *(x.high for x in drops))
    return [
        tuple(round(100 * (x - least) / (most - least), 1) for x in (0, s.estimate, s.low, s.high))
        for s in drops
    ]


def ranking(found: StressFindings) -> Table:
    """The drop stands beside the noises' names, where a phone shows it."""
    header = ["noise", "level", *["drop, points", "accuracy"] * bool(found.accuracy)]
    header += ["predictions changed, %", "characters changed", "texts changed", "measured rate"]
    rows = []
    for each in found.damages:
        row = [each.noise, f"{each.level:g}"]
        if each.accuracy:
            row += [_with_interval(each.drop), f"{each.accuracy.estimate:.1%}"]
        characters = "" if each.characters_changed is None else f"{each.characters_changed:.1%}"
        row += [_with_interval(each.changed), characters, f"{each.texts_changed:.1%}"]
        rows.append([*row, measured(each)])
    return Table(header, rows, names=2)


def _classes(found: StressFindings) -> Table:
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
