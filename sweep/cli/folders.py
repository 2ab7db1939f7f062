"""The commands that work on an output folder: `report`, `ui` and `sync`."""

import time
import webbrowser
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from sweep.cli.next_step import NextStep, browsing
from sweep.cli.options import Dir, SendTexts, Store, Tracking
from sweep.display import Display, console
from sweep.errors import BadInput
from sweep.wording import counted

if TYPE_CHECKING:
    from sweep.store.plans import Plan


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
