"""Nodes that are not up: whether one can start, and a wait for it that is never silent."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import ray
from ray._private.ray_constants import MONITOR_LOG_FILE_NAME
from ray._raylet import GcsClient  # type: ignore[attr-defined]
from ray.autoscaler.v2.schema import ClusterStatus
from ray.autoscaler.v2.sdk import get_cluster_status
from ray.core.generated.autoscaler_pb2 import GetClusterStatusReply
from ray.exceptions import RayError

from sweep.engine.resources import Resources, as_options, in_words, is_up
from sweep.errors import BadInput
from sweep.progress import Progress, meanwhile
from sweep.wording import counted

_SECONDS_BETWEEN_LOOKS = 10
_SECONDS_A_FAILURE_IS_NEWS = 60  # The status keeps each failed launch for a day.
_SECONDS_FOR_AN_ANSWER = 120  # The autoscaler looks at all requests every five seconds.
_SECONDS_FOR_A_NODE = 1800
_LOG_BYTES = 2**20
_QUOTA_ERRORS = ("MaxSpotInstanceCountExceeded", "VcpuLimitExceeded")
_FAILED_LAUNCH = re.compile(r"Failed to launch \d+ nodes of type (\S+): (.+)")


def can_start(wanted: Resources) -> bool:
    """Ask the autoscaler whether it can start a node for this request.

    It tells no one which nodes it has to choose from, and on KubeRay no file does. But it does list
    the requests that it cannot meet. False if there is no autoscaler of version 2 to answer.
    """
    node = ray._private.worker.global_worker.node
    if not node or node.head:  # Ray Client's driver cannot ask, and a private Ray does not grow
        return False
    client = GcsClient(node.gcs_address)

    def status() -> Any:
        return GetClusterStatusReply.FromString(client.get_cluster_status())

    def among(requests: Any) -> bool:
        return any(dict(each.resources_bundle) == wanted for each in requests)

    if not status().autoscaling_state.last_seen_cluster_resource_state_version:
        return False
    deadline, asked_in = time.monotonic() + _SECONDS_FOR_AN_ANSWER, None
    with _asking_for(wanted) as task:
        while time.monotonic() < deadline and not ray.wait([task], timeout=0.5)[0]:
            now = status()
            state, answer = now.cluster_resource_state, now.autoscaling_state
            if asked_in and answer.last_seen_cluster_resource_state_version > asked_in:
                return not among(answer.infeasible_resource_requests)
            if not asked_in and among(each.request for each in state.pending_resource_requests):
                asked_in = state.cluster_resource_state_version
    return is_up(wanted)


def wait_for_node(wanted: Resources) -> None:
    """Return once a node that can meet this request is up, even if it is busy."""
    if is_up(wanted):
        return
    deadline = time.monotonic() + _SECONDS_FOR_A_NODE
    with _asking_for(wanted):
        while not is_up(wanted):
            if time.monotonic() > deadline:
                raise BadInput(
                    f"No node with {in_words(wanted)} has come in {_SECONDS_FOR_A_NODE // 60} "
                    "minutes. `ray status` shows what the cluster has, and what failed to start. "
                    + "To do without a GPU, give the model gpu: 0. " * ("GPU" in wanted)
                    + "All that was computed is kept."
                )
            time.sleep(1)


@contextmanager
def _asking_for(wanted: Resources) -> Iterator[Any]:
    """Show the autoscaler a request, as an empty task."""
    task = ray.remote(**as_options(wanted))(lambda: None).remote()
    try:
        yield task
    finally:
        ray.cancel(task)


@contextmanager
def explaining_waits(progress: Progress) -> Iterator[None]:
    """Watch the autoscaler during a `with`, and tell the user each new thing that it awaits."""
    address = ray.get_runtime_context().gcs_address

    def watch() -> Iterator[float]:
        said: set[str] = set()
        while True:
            yield _SECONDS_BETWEEN_LOOKS
            with suppress(RayError):  # a head that is slow to answer is asked again later
                status = get_cluster_status(address)
                now = awaited(status, _end_of_log() if status.failed_launches else "")
                now += [f"Waiting for a node with {in_words(x)}." for x in _unmet(status)]
                for sentence in dict.fromkeys(now):
                    if sentence not in said:
                        progress.note(sentence)
                # A failed launch is tried again every few seconds, and is worth saying once.
                said = {*said, *now} if now else set()

    with meanwhile(watch()):
        yield


def awaited(status: ClusterStatus, log: str) -> list[str]:
    """Put the autoscaler's failed and pending launches into sentences.

    Its status says that a launch failed, but only its `log` has the cloud's reason.
    """
    since = status.stats.request_ts_s - _SECONDS_A_FAILURE_IS_NEWS
    failing = {x.ray_node_type_name for x in status.failed_launches if x.failed_ts_s >= since}
    reasons = dict(_FAILED_LAUNCH.findall(log))
    sentences = [_refusal(kind, reasons.get(kind)) for kind in sorted(failing)]
    starting = len(status.pending_nodes)
    starting += sum(x.count for x in status.pending_launches if x.ray_node_type_name not in failing)
    if starting:
        sentences.append(f"The autoscaler is starting {counted(starting, 'node')}.")
    return sentences


def _unmet(status: ClusterStatus) -> list[Resources]:
    """Give the requests that no node that is up could meet, even if it were idle."""
    demands = status.resource_demands
    groups = (*demands.ray_task_actor_demand, *demands.placement_group_demand)
    requests = (each.bundle for group in groups for each in group.bundles_by_count)
    return [wanted for wanted in requests if not is_up(wanted)]


def _refusal(kind: str, reason: str | None) -> str:
    refusal = f"The autoscaler cannot start a {kind} node, and work that needs one waits."
    if not reason:
        return f"{refusal} `ray monitor cluster.yaml` shows why."
    refusal += f" {reason.strip().removesuffix('.')}."
    if any(error in reason for error in _QUOTA_ERRORS):
        refusal += " Your AWS account's quota is too low. docs/cluster.md says which to raise."
    return refusal


def _end_of_log() -> str:
    """Give the end of the autoscaler's log. Only a driver on the head has it, as a job's does."""
    node = ray._private.worker.global_worker.node
    if not node:  # Ray Client's driver is on no node
        return ""
    path = Path(node.get_logs_dir_path(), MONITOR_LOG_FILE_NAME)
    with suppress(OSError), path.open("rb") as log:
        log.seek(max(0, path.stat().st_size - _LOG_BYTES))
        return log.read().decode(errors="replace")
    return ""
