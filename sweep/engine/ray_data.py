"""Noise shards and encode texts with Ray Data. A task writes one file, so it can be run again."""

from collections.abc import Iterator, Sequence
from typing import Any

import ray.data
from ray.data import ExecutionResources
from ray.exceptions import OutOfMemoryError, RayActorError, WorkerCrashedError

from sweep.engine.gpus import Warn, own_device
from sweep.engine.resources import Resources, as_options, node_shapes, off_gpu_nodes
from sweep.engine.waiting import wait_for_node
from sweep.errors import BadInput
from sweep.store.store import Store
from sweep.tasks.encoding import EncodingJob
from sweep.tasks.noise_shards import Injection, ShardReport, noise_shard

_RETRIES = 2  # after a worker's death. By default Ray Data would try for ever.


def run_injections(injections: Sequence[Injection]) -> Iterator[None]:
    """One Ray Data job for all sets. Yields after each shard."""
    jobs = [injection.jobs for injection in injections]
    for some in jobs:
        some[0].settings.warm_up()

    def run(row: dict[str, Any]) -> dict[str, Any]:
        try:
            report = noise_shard(jobs[row["set"]][row["shard"]])
        except BadInput as error:  # Ray Data would bury the message in a traceback
            return row | {"report": "", "problem": str(error)}
        return row | {"report": report.model_dump_json(), "problem": ""}

    rows = [{"set": n, "shard": shard} for n, some in enumerate(jobs) for shard in range(len(some))]
    dataset = _one_task_each(rows)
    # Or a busy job would ask the autoscaler for one more node of every type.
    dataset.context.execution_options.resource_limits = ExecutionResources.for_limits(gpu=0)

    reports: list[dict[int, ShardReport]] = [{} for _ in jobs]
    wanted = {"CPU": 1, **off_gpu_nodes(node_shapes())}
    wait_for_node(wanted)
    noised = dataset.map(run, max_retries=_RETRIES, **as_options(wanted))
    for row in _rows(noised):
        if row["problem"]:
            raise BadInput(row["problem"])
        done = reports[row["set"]]
        done[row["shard"]] = ShardReport.model_validate_json(row["report"])
        if len(done) == len(jobs[row["set"]]):
            injections[row["set"]].finish([done[shard] for shard in sorted(done)])
        yield


def _one_task_each(rows: list[dict[str, int]]) -> ray.data.Dataset:
    dataset = ray.data.from_items(rows, override_num_blocks=len(rows))
    dataset.context.enable_progress_bars = False
    dataset.context.print_on_execution_start = False
    # Or a slow shard, or a busy cluster, would end the job after half an hour.
    dataset.context.execution_no_progress_timeout_s = -1
    return dataset


def _rows(dataset: ray.data.Dataset) -> Iterator[dict[str, Any]]:
    try:
        yield from dataset.iter_rows()
    except (WorkerCrashedError, OutOfMemoryError) as error:
        how = "ran out of memory" if isinstance(error, OutOfMemoryError) else "died"
        raise BadInput(
            f"A worker {how} while it added noise, on each of {_RETRIES + 1} tries. If the noise "
            "is your own code, call it on a few texts to see why. Finished sets are kept."
        ) from None


class _EncodingActor:
    """Loads the encoder once, and leaves when the stage ends."""

    def __init__(self, jobs: Sequence[EncodingJob], store: Store) -> None:
        self._jobs, self._store = jobs, store
        self._device, self._warning = own_device()

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        from trainables.neural import gpu

        row |= {"problem": "", "gpu_full": False, "warning": self._warning}
        try:
            self._jobs[row["id"]].run(self._store, self._device)
        except Exception as error:
            if ray.get_gpu_ids() and gpu.is_out_of_memory(error):
                row["gpu_full"] = True
            elif isinstance(error, BadInput):  # Ray Data would bury the message in a traceback
                row["problem"] = str(error)
            else:
                raise
        if row["gpu_full"]:
            gpu.release()
        return row


def run_encoding(
    jobs: Sequence[EncodingJob], store: Store, request: Resources, warn: Warn
) -> Iterator[None]:
    """Run the jobs on as many actors with this request as the cluster holds. Yields after each.

    Jobs that outgrow a share of a GPU then get a whole one.
    """
    wait_for_node(request)
    encoded = _one_task_each([{"id": n} for n in range(len(jobs))]).map(
        _EncodingActor,
        fn_constructor_args=(jobs, store),
        compute=ray.data.ActorPoolStrategy(max_size=len(jobs), max_tasks_in_flight_per_actor=1),
        max_restarts=_RETRIES,
        max_task_retries=_RETRIES,
        **as_options(request),
    )
    crowded = []
    try:
        for row in encoded.iter_rows():
            if row["warning"]:
                warn(row["warning"])
            if row["problem"]:
                raise BadInput(row["problem"])
            if row["gpu_full"]:
                crowded.append(jobs[row["id"]])
            else:
                yield
    except (RayActorError, OutOfMemoryError):
        raise BadInput(
            f"A worker died on each of {_RETRIES + 1} tries while it encoded texts. If it ran out "
            "of memory, choose a smaller encoder or a lower length. Finished vectors are kept."
        ) from None
    if crowded and request["GPU"] == 1:
        raise BadInput(
            "The encoder ran out of memory on a whole GPU. Choose a smaller encoder or a lower "
            "length, or give the model gpu: 0. Finished vectors are kept."
        )
    if crowded:
        yield from run_encoding(crowded, store, {**request, "GPU": 1}, warn)
