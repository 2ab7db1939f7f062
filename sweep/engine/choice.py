"""Which engine runs a piece of work."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sweep.engine.in_process import InProcess
from sweep.engine.interface import Engine
from sweep.grid.work import Workload
from sweep.privacy import is_local
from sweep.progress import Progress

# Ray and its workers take about ten seconds to start, which two cores win back on twenty of work.
_SECONDS_WORTH_RAY = 20
_MOST_GB_IN_PROCESS = 4


def reason_for_ray(workload: Workload, address: str | None) -> str | None:
    """Say why this work needs Ray, or give None if this process can do it sooner."""
    reasons = {
        "an address was given": address,
        "your program has started it": "ray" in sys.modules and sys.modules["ray"].is_initialized(),
        "your own code is kept apart from this process": workload.has_own_code,
        "a fit has a time limit": workload.has_time_limit,
        "a model can use a GPU, if there is one": any(each.gpu for each in workload.needs),
        "the work is large enough to share among cores": workload.seconds > _SECONDS_WORTH_RAY,
        "a model asks for resources of its own": any(
            each.cpus != 1 or each.memory_gb > _MOST_GB_IN_PROCESS for each in workload.needs
        ),
    }
    return next((reason for reason, holds in reasons.items() if holds), None)


@contextmanager
def engine_for(
    workload: Workload, address: str | None, progress: Progress, log: Path | None = None
) -> Iterator[Engine]:
    """Choose an engine, tell the user which, and keep it running for the length of a `with`."""
    if not (reason := reason_for_ray(workload, address)):
        progress.note("The work is small, so it runs in this process.")
        yield InProcess()
        return
    progress.note(f"The work runs on Ray, since {reason}.")
    progress.stage("Starting Ray" if is_local(address) else "Reaching the cluster's workers")
    from sweep.engine.on_ray import ray_engine

    with ray_engine(address, log, progress) as engine:
        yield engine
