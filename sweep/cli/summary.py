"""What the commands print on standard output."""

import shlex
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path

import rich.box
import rich.table

from sweep.analysis.stress.findings import StressFindings
from sweep.analysis.study import StudyAnalysis
from sweep.cli.display import console
from sweep.commands.dry_run import Outlook
from sweep.data.catalogue.fetching import how_to_fetch
from sweep.output.folder import Folder
from sweep.report.audit.sentences import sentences
from sweep.report.repair import sentences as repair_sentences
from sweep.report.stress import sentences as stress
from sweep.report.stress.tables import ranking
from sweep.report.study.curve_tables import accuracies, by_test_level
from sweep.report.study.sentences import in_words
from sweep.report.table import Table
from sweep.store.audits import Audit
from sweep.store.repairs import Repair
from sweep.wording import counted

_MOST_ROWS = 40
_MOST_FAILURES = 10
_MOST_DATASETS = 5


def print_study(analysis: StudyAnalysis, folder: Folder, tracking_uri: str | None) -> None:
    results = analysis.results
    _print_scores(analysis)
    datasets = analysis.datasets
    _print_findings({name: list(map(in_words, each.findings)) for name, each in datasets.items()})
    if (more := len(datasets) - _MOST_DATASETS) > 0:
        console().print(f"The report has the findings on {counted(more, 'more dataset')}.\n")
    if failed := results.unfinished:
        console().print(
            f"{counted(len(failed), 'cell')} failed. The next run tries again.", style="red"
        )
        for cell_result in failed[:_MOST_FAILURES]:
            console().print(f"  {cell_result.cell.title}: {cell_result.error}", style="red")
    console().print(f"Report   {_near(folder.report)}")
    console().print(f"Table    {_near(folder.results)}")
    if results.saved:
        console().print(f"Models   {_near(folder.models)}")
    ui = f"noisesweep ui {shlex.quote(_near(folder.path))}"
    console().print(f"MLflow   {f'the experiment {results.plan.name}' if tracking_uri else ui}")


def _print_scores(analysis: StudyAnalysis) -> None:
    titled = {
        "Accuracy. The baseline always guesses the commonest class.": accuracies,
        "Accuracy on noisy test text. The level is that of the training rows.": by_test_level,
    }
    console().print()
    for title, table_of in titled.items():
        table = table_of(analysis.points)
        if table.rows:
            has_margins = any("±" in cell for row in table.rows for cell in row[table.names :])
            console().print(title + " A ± is a 95% interval over seeds." * has_margins)
            _print(Table(table.header, table.rows[:_MOST_ROWS], table.names))
        if (more := len(table.rows) - _MOST_ROWS) > 0:
            console().print(f"The report has {counted(more, 'more row')}.\n")


def print_audit(audit: Audit, folder: Folder) -> None:
    _print_findings({audit.file: sentences(audit)})
    review_files = (folder.path / each.name for each in audit.review_files.values())
    for path in (folder.report, folder.audit, *review_files):
        console().print(_near(path))


def print_repair(repair: Repair, folder: Folder) -> None:
    _print_findings({repair.file: repair_sentences.sentences(repair)})
    review_files = (folder.path / each.name for each in repair.review_files.values())
    for path in (folder.repair_report, folder.repair, folder.model, *review_files):
        console().print(_near(path))


def print_stress(found: StressFindings, folder: Folder) -> None:
    console().print()
    table = ranking(found)
    names = [name for name in table.header if name not in ("measured rate", "texts changed")]
    rows = [[row[table.header.index(name)] for name in names] for row in table.rows]
    _print(Table(names, rows[:_MOST_ROWS], names=0))
    title = f"{found.test.model} on {found.test.file}"
    _print_findings({title: [*stress.warnings(found), *stress.sentences(found)]})
    console().print(f"Report   {_near(folder.report)}")
    console().print(f"Table    {_near(folder.results)}")
    if verdict := stress.verdict(found):
        console().print(f"\n{verdict}", style="green" if found.passed else "red")


def print_dry_run(outlook: Outlook) -> None:
    rows = []
    for curve in outlook.curves:
        if needs := curve.needs:
            gpu = f", {needs.gpu:g} GPU if any" if needs.gpu else ""
            asks = f"{needs.cpus:g} CPU, {needs.memory_gb:g} GB{gpu}"
            state = [str(curve.cells - curve.to_run), asks]
        else:
            state = ["", "data to fetch"]
        rows.append([*curve.names, str(curve.cells), *state])
    _print(Table([*outlook.axes, "cells", "done", "each asks for"], rows, names=len(outlook.axes)))

    cells = sum(curve.cells for curve in outlook.curves)
    to_run = sum(curve.to_run for curve in outlook.curves)
    waiting = sum(curve.cells for curve in outlook.curves if not curve.needs)
    work = f"{counted(outlook.fits, 'fit')}, {counted(outlook.noised_sets, 'noised set')}"
    console().print(
        f"{counted(cells, 'cell')}: {cells - waiting - to_run:,} done already, "
        f"{to_run:,} to run ({work})."
    )
    if outlook.to_fetch:
        console().print(f"The other {waiting:,} need what follows. `run` downloads what it can.")
        for name in outlook.to_fetch:
            console().print(f"  {name}: {how_to_fetch(name)}")


def _print_findings(by_dataset: Mapping[str, Sequence[str]]) -> None:
    bullet = textwrap.TextWrapper(min(console().width, 100), "- ", "  ", break_on_hyphens=False)
    for name, findings in list(by_dataset.items())[:_MOST_DATASETS]:
        console().print(name, style="bold")
        console().print("\n".join(map(bullet.fill, findings)), end="\n\n")


def _print(table: Table) -> None:
    shown = rich.table.Table(box=rich.box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for place, name in enumerate(table.header):
        shown.add_column(name, justify="left" if place < table.names else "right", overflow="fold")
    for row in table.rows_without_repeats:
        shown.add_row(*row)
    output = console()
    if not output.is_terminal:
        output.width = 1000
    output.print(shown, soft_wrap=False)


def _near(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
