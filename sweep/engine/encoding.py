"""Encode texts with Ray Data. Each actor loads the encoder once, and leaves when the stage ends."""

from collections.abc import Iterator, Sequence
from typing import Any

import ray
import ray.data
from ray.exceptions import OutOfMemoryError, RayActorError

from sweep.engine.gpus import Warn, own_device
from sweep.engine.nodes import Resources
from sweep.errors import BadInput
from sweep.store.store import Store
from sweep.tasks.encoding import EncodingJob

_RETRIES = 2  # after an actor's death. By default Ray Data would try for ever.


class _EncodingActor:
    def __init__(self, jobs: Sequence[EncodingJob], store: Store) -> None:
        self._jobs, self._store = jobs, store
        self._device, self._warning = own_device()

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        try:
            self._jobs[row["id"]].run(self._store, self._device)
        except BadInput as error:  # Ray Data would bury the message in a traceback
            return {"problem": str(error), "warning": self._warning}
        return {"problem": "", "warning": self._warning}


def run_encoding(
    jobs: Sequence[EncodingJob], store: Store, request: Resources, warn: Warn
) -> Iterator[None]:
    """Run the jobs on as many actors with this request as the cluster holds. Yields after each."""
    others = dict(request)
    cpus, gpus, memory = others.pop("CPU"), others.pop("GPU", 0), others.pop("memory")
    dataset = ray.data.from_items(
        [{"id": n} for n in range(len(jobs))], override_num_blocks=len(jobs)
    )
    dataset.context.enable_progress_bars = False
    dataset.context.print_on_execution_start = False
    encoded = dataset.map(
        _EncodingActor,
        fn_constructor_args=(jobs, store),
        compute=ray.data.ActorPoolStrategy(max_size=len(jobs), max_tasks_in_flight_per_actor=1),
        num_cpus=cpus,
        num_gpus=gpus,
        memory=memory,
        resources=others,
        max_restarts=_RETRIES,
        max_task_retries=_RETRIES,
    )
    try:
        for row in encoded.iter_rows():
            if row["warning"]:
                warn(row["warning"])
            if row["problem"]:
                raise BadInput(row["problem"])
            yield
    except (RayActorError, OutOfMemoryError):
        raise BadInput(
            f"A worker died on each of {_RETRIES + 1} tries while it encoded texts. If it ran out "
            "of memory, choose a smaller encoder or a lower length. Finished vectors are kept."
        ) from None
