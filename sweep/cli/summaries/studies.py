"""The list of a store's studies, which `report` shows before it takes the last one."""

import time
from collections.abc import Mapping

from sweep.display import console
from sweep.store.plans import Plan
from sweep.wording import counted


def print_studies(plans: Mapping[str, Plan]) -> None:
    """`plans` has the latest first. With only one there is nothing to choose, or to print."""
    if len(plans) < 2:
        return
    lines = ["The store has these studies, and this report is of the first:"]
    for key, plan in plans.items():
        started = time.strftime("%Y-%m-%d %H:%M", time.localtime(plan.started))
        lines.append(f"  {key[:8]}  {started}  {plan.name}, {counted(len(plan.cells), 'cell')}")
    lines.append("For another, give a new folder, and its name or its key with --study.")
    console(stderr=True).print("\n".join(lines))
