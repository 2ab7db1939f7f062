"""Noise shards with Ray Data. Each task reads one file and writes one, so it can be run again."""

from collections.abc import Iterator, Sequence
from typing import Any

import ray.data
from ray.data import ExecutionResources
from ray.exceptions import OutOfMemoryError, WorkerCrashedError

from sweep.engine.nodes import node_shapes
from sweep.engine.resources import off_gpu_nodes
from sweep.errors import BadInput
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
    dataset = ray.data.from_items(rows, override_num_blocks=len(rows))
    dataset.context.enable_progress_bars = False
    dataset.context.print_on_execution_start = False
    # Or a busy job would ask the autoscaler for one more node of every type.
    dataset.context.execution_options.resource_limits = ExecutionResources.for_limits(gpu=0)

    reports: list[dict[int, ShardReport]] = [{} for _ in jobs]
    noised = dataset.map(run, resources=off_gpu_nodes(node_shapes()), max_retries=_RETRIES)
    for row in _rows(noised):
        if row["problem"]:
            raise BadInput(row["problem"])
        done = reports[row["set"]]
        done[row["shard"]] = ShardReport.model_validate_json(row["report"])
        if len(done) == len(jobs[row["set"]]):
            injections[row["set"]].finish([done[shard] for shard in sorted(done)])
        yield


def _rows(dataset: ray.data.Dataset) -> Iterator[dict[str, Any]]:
    try:
        yield from dataset.iter_rows()
    except (WorkerCrashedError, OutOfMemoryError) as error:
        how = "ran out of memory" if isinstance(error, OutOfMemoryError) else "died"
        raise BadInput(
            f"A worker {how} while it added noise, on each of {_RETRIES + 1} tries. If the noise "
            "is your own code, call it on a few texts to see why. Finished sets are kept."
        ) from None
