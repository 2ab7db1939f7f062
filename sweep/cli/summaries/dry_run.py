"""The summary of `run --dry-run`."""

from sweep.cli.ending import Summary
from sweep.cli.summaries.layout import print_table
from sweep.data.catalogue.fetching import how_to_fetch
from sweep.display import console
from sweep.pages.table import Table
from sweep.questions.run.dry_run import Outlook
from sweep.wording import counted
from trainables.model import Needs


def dry_run_summary(outlook: Outlook) -> Summary:
    cells = sum(curve.cells for curve in outlook.curves)
    to_run = sum(curve.to_run for curve in outlook.curves)
    waiting = sum(curve.cells for curve in outlook.curves if not curve.needs)
    done = cells - waiting - to_run

    def show() -> None:
        print_table(_curves(outlook))
        work = f"{counted(outlook.fits, 'fit')}, {counted(outlook.noised_sets, 'noised set')}"
        console().print(
            f"{counted(cells, 'cell')}: {done:,} done already, {to_run:,} to run ({work})."
        )
        if outlook.may_add:
            console().print(
                f"To reach the precision, it may then add up to {counted(outlook.may_add, 'cell')}."
            )
        if outlook.to_fetch:
            console().print(
                f"The other {waiting:,} need what follows. `run` downloads what it can."
            )
            for name in outlook.to_fetch:
                console().print(f"  {name}: {how_to_fetch(name)}")

    figures = {
        "cells": cells,
        "done": done,
        "to_run": to_run,
        "fits": outlook.fits,
        "may_add": outlook.may_add,
    }
    return Summary(show, figures | {"to_fetch": outlook.to_fetch}, files={})


def _asks(needs: Needs) -> str:
    gpu = f", {needs.gpu:g} GPU if any" if needs.gpu else ""
    return f"{needs.cpus:g} CPU, {needs.memory_gb:g} GB{gpu}"


def _curves(outlook: Outlook) -> Table:
    rows = []
    for curve in outlook.curves:
        if curve.needs:
            asks = _asks(curve.needs)
            if curve.encoder_needs:
                asks += f"; to encode, {_asks(curve.encoder_needs)}"
            state = [str(curve.cells - curve.to_run), asks]
        else:
            state = ["", "data to fetch"]
        rows.append([*curve.names, str(curve.cells), *state])
    return Table([*outlook.axes, "cells", "done", "each asks for"], rows, names=len(outlook.axes))
