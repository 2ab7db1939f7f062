"""Ray Data starts two actors, which each spend seconds on imports. A private Ray needs neither.

One gathers figures for the dashboard, and the other asks the autoscaler for nodes.
"""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager

import ray
from ray.data import ExecutionResources
from ray.data._internal.execution import streaming_executor
from ray.data._internal.stats import _StatsManager

from sweep.engine.starting import nothing, replacing

_TO_DASHBOARD = (
    "register_dataset_to_stats_actor",
    "update_execution_metrics",
    "update_iteration_metrics",
)


class _OneNode:
    """In place of an autoscaler: a job may use all that is there."""

    __init__ = try_trigger_scaling = on_executor_shutdown = nothing

    def get_total_resources(self) -> ExecutionResources:
        return ExecutionResources.from_resource_dict(ray.cluster_resources())


@contextmanager
def without_data_helpers() -> Iterator[None]:
    with (
        replacing(_StatsManager, **dict.fromkeys(_TO_DASHBOARD, nothing)),
        replacing(_StatsManager, gen_dataset_id_from_stats_actor=lambda: uuid.uuid4().hex),
        replacing(streaming_executor, create_cluster_autoscaler=_OneNode),
    ):
        yield
