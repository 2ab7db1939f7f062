"""Says what the autoscaler is waiting for, so that a wait for nodes is never silent."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import ray
from ray.autoscaler.v2.schema import ClusterStatus
from ray.autoscaler.v2.sdk import get_cluster_status
from ray.exceptions import RayError

from sweep.progress import Progress
from sweep.wording import counted

_SECONDS_BETWEEN_LOOKS = 10
_QUOTA_ERRORS = ("MaxSpotInstanceCountExceeded", "VcpuLimitExceeded")


@contextmanager
def explaining_waits(progress: Progress) -> Iterator[None]:
    """Watch the autoscaler during a `with`, and tell the user each new thing that it awaits."""
    address, stop = ray.get_runtime_context().gcs_address, threading.Event()

    def watch() -> None:
        said: list[str] = []
        while not stop.wait(_SECONDS_BETWEEN_LOOKS):
            with suppress(RayError):  # a head that is slow to answer is asked again later
                for sentence in (now := awaited(get_cluster_status(address))):
                    if sentence not in said:
                        progress.note(sentence)
                # A failed launch is tried again every few seconds, and is worth saying once.
                said = [*said, *now] if now else []

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        stop.set()


def awaited(status: ClusterStatus) -> list[str]:
    """Put the autoscaler's failed and pending launches into sentences."""
    sentences = []
    for launch in status.failed_launches:
        why = " ".join((launch.details or "it gives no reason").split()).removesuffix(".")
        sentence = f"The autoscaler cannot start a {launch.ray_node_type_name} node: {why}."
        if any(error in why for error in _QUOTA_ERRORS):
            sentence += " Your AWS account's quota is too low. docs/cluster.md says which to raise."
        sentences.append(f"{sentence} Work that needs such a node waits.")
    starting = sum(launch.count for launch in status.pending_launches) + len(status.pending_nodes)
    if starting:
        sentences.append(f"The autoscaler is starting {counted(starting, 'node')}.")
    return list(dict.fromkeys(sentences))
