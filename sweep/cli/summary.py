"""What `run` prints on standard output."""

import shlex
import textwrap
from collections import Counter
from pathlib import Path

import rich.box
import rich.table

from sweep.catalogue.fetching import how_to_fetch, to_fetch
from sweep.display import Display, console, counted
from sweep.folder import Folder
from sweep.grid.expand import points
from sweep.inputs import Inputs
from sweep.privacy import private
from sweep.progress import cells_left
from sweep.report.table import Table
from sweep.report.tables import accuracies
from sweep.results.outcomes import Results
from sweep.results.statistics import points_of
from sweep.saved.shelf import saved_models
from sweep.study.schema import Study

_MOST_ROWS = 40
_MOST_FAILURES = 10
_MOST_DATASETS = 5


def print_results(results: Results, folder: Folder, tracking_uri: str | None) -> None:
    table = accuracies(points_of(results.table))
    console().print("\nAccuracy, with 95% intervals over seeds")
    _print(Table(table.header, table.rows[:_MOST_ROWS], table.names))
    if len(table.rows) > _MOST_ROWS:
        console().print(f"The report has {counted(len(table.rows) - _MOST_ROWS, 'more row')}.\n")
    _print_findings(results)
    if failed := results.unfinished:
        console().print(
            f"{counted(len(failed), 'cell')} failed. The next run tries again.", style="red"
        )
        for outcome in failed[:_MOST_FAILURES]:
            console().print(f"  {outcome.cell.title}: {outcome.error}", style="red")
    console().print(f"Report   {_near(folder.report)}")
    console().print(f"Table    {_near(folder.results)}")
    if results.saved:
        console().print(f"Models   {_near(folder.models)}")
    ui = f"noisesweep ui {shlex.quote(_near(folder.path))}"
    console().print(f"MLflow   {f'the experiment {results.plan.name}' if tracking_uri else ui}")


def print_audit(results: Results, folder: Folder) -> None:
    assert results.audit
    _print_findings(results)
    handouts = (folder.path / each.name for each in results.audit.handouts.values())
    for path in (folder.report, folder.audit, *handouts):
        console().print(_near(path))


def print_dry_run(study: Study, folder: Folder) -> None:
    missing = to_fetch(study)
    with Display() as display, private():
        plan, whole = Inputs.survey(study, folder.store, display).grid()
    work = whole.missing_from(folder.store, saved_models(folder, plan))
    left, needs = cells_left(plan, work), {trial.key: trial.needs for trial in whole.trials}

    cells = Counter((p.dataset.name, p.model.name, p.noise.name) for p in points(study))
    to_run = Counter((cell.dataset, cell.model, cell.noise) for cell in left)
    asks = {(cell.dataset, cell.model, cell.noise): needs[cell.key] for cell in plan.cells}
    rows = []
    for curve, count in cells.items():
        if asked := asks.get(curve):
            gpu = f", {asked.gpu:g} GPU if any" if asked.gpu else ""
            state = [str(count - to_run[curve]), f"{asked.cpus:g} CPU, {asked.memory_gb:g} GB{gpu}"]
        else:
            state = ["", "data to fetch"]
        rows.append([*curve, str(count), *state])
    _print(Table(["dataset", "model", "noise", "cells", "done", "each asks for"], rows, names=3))

    fits = counted(sum(len(trial.fits) for trial in work.trials), "fit")
    console().print(
        f"{counted(cells.total(), 'cell')}: {len(plan.cells) - len(left):,} done already, "
        f"{len(left):,} to run ({fits}, {counted(len(work.sets), 'noised set')})."
    )
    if missing:
        waiting = cells.total() - len(plan.cells)
        console().print(f"The other {waiting:,} need what follows. `run` downloads what it can.")
        for name in missing:
            console().print(f"  {name}: {how_to_fetch(name)}")


def _print_findings(results: Results) -> None:
    bullet = textwrap.TextWrapper(min(console().width, 100), "- ", "  ", break_on_hyphens=False)
    for name, findings in list(results.findings.items())[:_MOST_DATASETS]:
        console().print(name, style="bold")
        console().print("\n".join(map(bullet.fill, findings)), end="\n\n")


def _print(table: Table) -> None:
    shown = rich.table.Table(box=rich.box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for place, name in enumerate(table.header):
        shown.add_column(name, justify="left" if place < table.names else "right", overflow="fold")
    for row in table.blanked:
        shown.add_row(*row)
    output = console()
    if not output.is_terminal:
        output.width = 1000
    output.print(shown, soft_wrap=False)


def _near(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
