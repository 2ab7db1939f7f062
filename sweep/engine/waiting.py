"""Says what the autoscaler is waiting for, so that a wait for nodes is never silent."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import ray
from ray._private.ray_constants import MONITOR_LOG_FILE_NAME
from ray.autoscaler.v2.schema import ClusterStatus
from ray.autoscaler.v2.sdk import get_cluster_status
from ray.exceptions import RayError

from sweep.progress import Progress
from sweep.wording import counted

_SECONDS_BETWEEN_LOOKS = 10
_SECONDS_A_FAILURE_IS_NEWS = 60  # The status keeps each failed launch for a day.
_LOG_BYTES = 2**20
_QUOTA_ERRORS = ("MaxSpotInstanceCountExceeded", "VcpuLimitExceeded")
_FAILED_LAUNCH = re.compile(r"Failed to launch \d+ nodes of type (\S+): (.+)")


@contextmanager
def explaining_waits(progress: Progress) -> Iterator[None]:
    """Watch the autoscaler during a `with`, and tell the user each new thing that it awaits."""
    address, stop = ray.get_runtime_context().gcs_address, threading.Event()

    def watch() -> None:
        said: set[str] = set()
        while not stop.wait(_SECONDS_BETWEEN_LOOKS):
            with suppress(RayError):  # a head that is slow to answer is asked again later
                status = get_cluster_status(address)
                now = awaited(status, _end_of_log() if status.failed_launches else "")
                for sentence in now:
                    if sentence not in said:
                        progress.note(sentence)
                # A failed launch is tried again every few seconds, and is worth saying once.
                said = {*said, *now} if now else set()

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        stop.set()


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
