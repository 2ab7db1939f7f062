"""The report of `stress`, its tables, and the result that a notebook shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sweep.pages.rendering import rendered
from sweep.pages.table import Table
from sweep.questions.stress import sentences
from sweep.questions.stress.damage import Damage
from sweep.questions.stress.findings import StressFindings, StressTest
from sweep.questions.stress.hardening import HARDENING
from sweep.questions.stress.sentences import all_said, interval, measured, named, points
from sweep.results.cells import Results
from sweep.spreadsheet import as_csv
from sweep.stats.intervals import Interval
from sweep.store.folder import Folder
from sweep.study.loading import stored_study


@dataclass(frozen=True, repr=False)
class StressResult(StressFindings):
    """What `sweep.stress` gives. A notebook shows its findings and their figure.

    A share has an `estimate`, and the `low` and `high` end of its 95% interval.

    Attributes:
        accuracy: The share of untouched texts that the model has right, or None without labels.
        macro_f1: The mean F1 of the file's classes on those texts, likewise.
        damages: One for each noise and level, the largest drop first. Each has `noise`, `level`,
            the measured `rates` and `characters_changed`, and the shares `accuracy`, `loss`,
            `macro_f1`, `macro_f1_loss`, `recall_loss`, `changed`, and `drop`: the metric's loss.
        is_clear: Whether the largest drop is above 0, allowing for its having been picked.
        baseline: The commonest class: its `name`, its `share`, and whether it `is_beaten`.
        comparison: The `damages` whose measured rates are nearest, one for each noise.
        classes: What the noise of the largest drop does to each class.
        collapse: None, or a class (`of`) that surely loses 15 points or more `under` some noise.
        edits: The smallest edits that changed a prediction.
        table: The rows of `results.csv`.
        report: The path of `report.html`.
        hardening: After a failed gate, the path of a study that tries defences. Else None.
    """

    report: Path

    @property
    def hardening(self) -> Path | None:
        path = self.report.with_name(HARDENING)
        return path if self.failures and path.exists() else None

    def __repr__(self) -> str:
        return "\n".join(all_said(self))

    def _repr_html_(self) -> str:
        return notebook_html(self)


def write_stress_report(results: Results, found: StressFindings | None, folder: Folder) -> None:
    """Without findings, the page lists the cells that did not finish, and no earlier page stays."""
    plan = results.plan
    table = found.table if found else results.table.assign(changed=None)
    folder.write(folder.results, as_csv(table))
    folder.write(folder.study, plan.study)
    study, test = stored_study(plan.study), StressTest(**plan.details)
    if found and found.failures and test.retraining and test.retraining.dataset:
        metric = test.metric if found.drop > (test.max_drop or 0) else "macro_f1"
        hardening = test.retraining.study(found.failures, study.noise, metric)
        folder.write(folder.path / HARDENING, hardening)
    else:
        (folder.path / HARDENING).unlink(missing_ok=True)
    page = rendered(
        __name__,
        "page",
        test=test,
        study=study,
        notes=[note for corpus in plan.corpora.values() for note in corpus.notes],
        unfinished=results.unfinished,
        **_parts(found) if found else {},
    )
    folder.write(folder.report, page)


def notebook_html(found: StressFindings) -> str:
    """Give the top of the report as a piece of HTML."""
    title = f"Stress test of {found.test.model} on {found.test.file}"
    return rendered(__name__, "notebook", title=title, **_parts(found))


def _parts(found: StressFindings) -> dict[str, Any]:
    shown, limit = worst_levels(found), found.test.max_drop
    drops = [each.drop for each in shown]
    *bars, limit_bar = _bars([*drops, Interval(*[(limit or 0) / 100] * 3)])
    return {
        "found": found,
        "say": sentences,
        "figure": [
            (named(each), _with_interval(each.drop), bar, each in found.failures)
            for each, bar in zip(shown, bars, strict=True)
        ],
        "limit_at": None if limit is None else limit_bar[1],
        "ranking": ranking(found, found.damages),
        "classes": _classes(found),
        "class_bars": _bars([each.drop for each in found.classes]),
    }


def worst_levels(found: StressFindings) -> list[Damage]:
    """Give each noise at the level of its largest drop or, of a single noise, all levels."""
    worst: dict[str, Damage] = {}
    for each in found.damages:
        worst.setdefault(each.noise, each)
    return list(worst.values() if len(worst) > 1 else found.damages)


def _bars(drops: Sequence[Interval]) -> list[tuple[float, ...]]:
    """Give the places of 0, the estimate and the interval's ends, on one scale from 0 to 100."""
    least, most = min(0, *(x.low for x in drops)), max(0.01, *(x.high for x in drops))
    return [
        tuple(round(100 * (x - least) / (most - least), 1) for x in (0, s.estimate, s.low, s.high))
        for s in drops
    ]


def ranking(found: StressFindings, damages: Sequence[Damage]) -> Table:
    """The drop stands beside the noises' names, where a phone shows it."""
    scores = [f"drop, {sentences.unit(found)}", "accuracy", "macro-F1"] * bool(found.accuracy)
    rates = ["characters changed", "texts changed", "measured rate"]
    rows = []
    for each in damages:
        row = [each.noise, f"{each.level:g}"]
        if each.accuracy and each.macro_f1:
            row.append(_with_interval(each.drop))
            row += [f"{each.accuracy.estimate:.1%}", f"{each.macro_f1.estimate:.1%}"]
        characters = "" if each.characters_changed is None else f"{each.characters_changed:.1%}"
        row += [_with_interval(each.changed), characters, f"{each.texts_changed:.1%}"]
        rows.append([*row, measured(each)])
    return Table(["noise", "level", *scores, "predictions changed, %", *rates], rows, names=2)


def _classes(found: StressFindings) -> Table:
    figures = ["drop, points", "accuracy before", "after"] if found.accuracy else ["changed, %"]
    rows = [
        [each.name, _with_interval(each.drop)]
        + [f"{each.before:.1%}", f"{each.after:.1%}"] * bool(found.accuracy)
        + [f"{each.rows:,}", each.becomes or ""]
        for each in found.classes
    ]
    first = "class" if found.accuracy else "predicted at level 0"
    return Table([first, *figures, "rows", "most often becomes"], rows, names=1)


def _with_interval(share: Interval) -> str:
    return f"{points(share.estimate)} ({interval(share)})"
