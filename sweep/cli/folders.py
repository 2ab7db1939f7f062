"""The commands that work on an output folder: `status`, `report`, `ui`, `sync` and `gc`."""

import sys
import time
import webbrowser
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated

import typer
from rich.filesize import decimal
from typer import Option

from sweep.cli.ending import Ending, Summary, gives_findings
from sweep.cli.next_step import NextStep, browsing
from sweep.cli.options import Dir, Json, SendTexts, Store, Tracking
from sweep.display import Display, console
from sweep.errors import BadInput
from sweep.wording import counted, first_few, shortened

if TYPE_CHECKING:
    from sweep.store.plans import Plan
    from sweep.tools.status import Status

_MOST_LINES = 10


@gives_findings
def status(path: Dir, store: Store = None, as_json: Json = False) -> Ending:
    """Show what is done, running and failed, and the time left.

    Examples:
        noisesweep status out/demo
    """
    from sweep.store.folder import Folder
    from sweep.tools.status import status_of

    found = status_of(Folder(path, store))
    now, left = found.activity, found.seconds_left
    fields = {"study": found.name, "cells": found.cells, "done": found.done, "left": found.left}
    fields |= {"failures": found.failures, "running": now.titles if now else ()}
    fields |= {"stage": now and now.stage, "seconds_left": left}
    step = NextStep("Next, for the report of what is done, run:", ["report", path])
    step.words.extend(["--store", store] if store else [])
    return Ending(Summary(lambda: console().print("\n".join(_lines(found))), fields, {}), step)


def _lines(found: "Status") -> Iterator[str]:
    now, failed = found.activity, len(found.failures)
    done = f"{found.done:,} of {counted(found.cells, 'cell')} done"
    yield f"{found.name}: {done}, {failed:,} failed, {found.left:,} left."
    if now:
        left = found.seconds_left
        more = f", with about {timedelta(seconds=round(left))} left in this step" if left else ""
        yield f"Running on {now.host}: {now.stage}{more}."
        yield from _first_of("Running", now.titles, now.running)
    elif found.left:
        yield "Nothing is running. Run the same command again to go on."
    yield from _first_of("Failed", found.failures, failed)


def _first_of(heading: str, lines: Sequence[str], count: int) -> Iterator[str]:
    yield from (f"  {heading}: {shortened(line)}" for line in lines[:_MOST_LINES])
    if count > _MOST_LINES:
        yield f"  {heading}: {count - _MOST_LINES:,} more"


def report(
    path: Dir,
    store: Store = None,
    study: Annotated[
        str | None,
        Option(metavar="NAME", help="Which of the store's studies. By default the last."),
    ] = None,
) -> None:
    """Write a folder's report and results.csv again.

    Examples:
        noisesweep report out/demo
    """
    from sweep.store.folder import Folder
    from sweep.tools.rebuild import rebuild_report

    folder = Folder(path, store)
    if study:
        folder.choose_study(study)
    elif not folder.questions:
        _print_studies(folder.store.plans_latest_first())
    for page in rebuild_report(folder):
        console().print(page)
    browsing(path).show(stderr=True)


def ui(
    path: Dir,
    store: Store = None,
    port: Annotated[
        int | None,
        Option(metavar="N", min=1, max=65535, help="By default 5000, if that port is free."),
    ] = None,
    browser: Annotated[bool, Option(help="Open it in a browser.")] = True,
) -> None:
    """Browse a folder's runs in MLflow, on this machine, until Ctrl-C.

    Examples:
        noisesweep ui out/demo
    """
    from sweep.running.workspace import open_workspace
    from sweep.store.folder import Folder, InUse
    from sweep.tools.rebuild import rebuild_mirror
    from sweep.tracking.ui import serving

    folder = Folder(path, store)
    address = "#/experiments"
    # A run that is using the folder keeps MLflow up to date itself.
    with suppress(InUse), Display() as display, open_workspace(folder, display) as workspace:
        mirror = rebuild_mirror(workspace)
        if mirror.problem:
            raise BadInput(mirror.problem)
        address = mirror.address
    console(stderr=True).print("Starting MLflow's server, which takes some seconds.")
    with serving(folder, port, address) as (url, server):
        console().print(f"MLflow is at {url} until Ctrl-C.", soft_wrap=True)
        if browser:
            webbrowser.open(url)
        raise typer.Exit(bool(server.wait()))


def sync(
    path: Dir, store: Store = None, tracking_uri: Tracking = None, send_texts: SendTexts = False
) -> None:
    """Send a folder's results to MLflow, if it lacks some.

    Examples:
        noisesweep sync out/demo --tracking-uri http://localhost:5000
    """
    from sweep.running.workspace import open_workspace
    from sweep.store.folder import Folder
    from sweep.tools.rebuild import rebuild_mirror

    folder = Folder(path, store)
    with (
        Display() as display,
        open_workspace(folder, display, None, tracking_uri, send_texts) as workspace,
    ):
        mirror = rebuild_mirror(workspace)
    if mirror.problem:
        console(stderr=True).print(mirror.problem)
        raise typer.Exit(1)
    console().print(f"{'MLflow at that URI' if tracking_uri else folder.database} is up to date.")
    NextStep("Next, to browse the runs on this machine, run:", ["ui", path]).show()


def free_space(
    path: Dir,
    store: Store = None,
    yes: Annotated[bool, Option("--yes", help="Delete without asking.")] = False,
) -> None:
    """Free what no current study in a folder's store needs.

    It lists that first, and asks. Answers, saved models and other folders' results stay.

    Examples:
        noisesweep gc out/demo
    """
    from sweep.store.folder import Folder
    from sweep.tools.gc import KINDS, find_garbage, free

    folder = Folder(path, store)
    garbage = find_garbage(folder)
    current = f"the current studies in {folder.store.uri} ({first_few(list(garbage.kept))})"
    if not garbage.sizes:
        console().print(f"There is nothing to free: {current} need all of it.")
        return
    console().print(f"{decimal(garbage.size)} can be freed, which {current} do not need:")
    for kind, sizes in garbage.sizes.items():
        count = len({name.partition(".")[0] or name for name in sizes})
        console().print(f"  {decimal(sum(sizes.values())):>10}  {KINDS[kind]} ({count:,})")
    if yes or (sys.stdin.isatty() and typer.confirm("Delete them?")):
        console().print(f"Freed {decimal(free(garbage, folder).size)}.")
    else:
        console().print("Nothing was deleted. To delete them without being asked, add --yes.")


def _print_studies(plans: Mapping[str, "Plan"]) -> None:
    """List a store's studies, the latest first, if there is more than one to choose from."""
    if len(plans) < 2:
        return
    lines = ["The store has these studies, and this report is of the first:"]
    for key, plan in plans.items():
        started = time.strftime("%Y-%m-%d %H:%M", time.localtime(plan.started))
        lines.append(f"  {key[:8]}  {started}  {plan.name}, {counted(len(plan.cells), 'cell')}")
    lines.append("For another, give a new folder, and its name or its key with --study.")
    console(stderr=True).print("\n".join(lines))
