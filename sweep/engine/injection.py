"""Noise shards with Ray Data. Each task reads one file and writes one, so it can be run again."""

from collections.abc import Iterator, Sequence
from typing import Any

import ray.data
from ray.data import ExecutionResources

from sweep.engine.resources import node_shapes, off_gpu_nodes
from sweep.errors import BadInput
from sweep.tasks.noise_shards import Injection, ShardReport, noise_shard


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
    for row in dataset.map(run, resources=off_gpu_nodes(node_shapes())).iter_rows():
        if row["problem"]:
            raise BadInput(row["problem"])
        done = reports[row["set"]]
        done[row["shard"]] = ShardReport.model_validate_json(row["report"])
        if len(done) == len(jobs[row["set"]]):
            injections[row["set"]].finish([done[shard] for shard in sorted(done)])
        yield
