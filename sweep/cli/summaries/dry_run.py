"""The summary of `run --dry-run`."""

from dataclasses import asdict

from sweep.cli.ending import Summary
from sweep.cli.summaries.layout import print_table
from sweep.data.catalogue.fetching import how_to_fetch
from sweep.display import console
from sweep.pages.table import Table
from sweep.questions.run.dry_run import Outlook
from sweep.questions.run.estimate import Estimate
from sweep.wording import counted, listed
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
        if to_run:
            console().print(_cost(outlook.estimate), *_left_out(outlook))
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
        "estimate": asdict(outlook.estimate),
    }
    return Summary(show, figures | {"to_fetch": outlook.to_fetch}, files={})


def _cost(cost: Estimate) -> str:
    if cost.seconds < 100:
        time = f"{max(10, round(cost.seconds, -1)):.0f} seconds"
    elif cost.seconds < 6000:
        time = f"{cost.seconds / 60:.0f} minutes"
    else:
        time = f"{_rounded(cost.seconds / 3600)} hours"
    size = (
        f"{_rounded(cost.store_gb)} GB"
        if cost.store_gb >= 1
        else f"{_rounded(1000 * cost.store_gb)} MB"
    )
    return (
        f"That takes about {time} on {counted(cost.cores, 'idle core')} of this machine "
        f"({_rounded(cost.core_hours)} core-hours), and about {_rounded(cost.memory_gb)} GB of "
        f"memory. It adds {size} to the store."
    )


def _rounded(number: float) -> str:
    return f"{float(f'{number:.2g}'):,g}"


def _left_out(outlook: Outlook) -> list[str]:
    guessed = listed(outlook.estimate.guessed or [""])
    asks = (
        x for curve in outlook.curves if curve.to_run for x in (curve.needs, curve.encoder_needs)
    )
    sentences = {
        f"The time for {guessed} is a guess, since no pilot fit can time it.": guessed,
        "It counts no GPU.": any(each and each.gpu for each in asks),
        "It leaves out the cells below.": outlook.may_add or outlook.to_fetch,
    }
    return [sentence for sentence, holds in sentences.items() if holds]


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
