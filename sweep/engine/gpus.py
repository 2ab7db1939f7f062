"""Ray counts every GPU, even one that PyTorch cannot use, such as Apple's. So each is tried."""

import socket
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import ray
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

Warn = Callable[[str], None]


def gpus_are_worth_asking_for(warn: Warn) -> bool:
    """Try the GPU of each node that is up, and warn of those that fail. False if all of them do.

    A node that the autoscaler starts later is tried by its own workers, in `own_device`.
    """
    nodes = [node for node in ray.nodes() if node["Alive"] and node["Resources"].get("GPU")]
    # A task with no share still sees the cards. Its process then ends, which frees their memory.
    probe = ray.remote(num_cpus=0, max_calls=1)(lambda: _problem())
    places = (NodeAffinitySchedulingStrategy(node["NodeID"], soft=False) for node in nodes)
    problems = []
    for answer in [probe.options(scheduling_strategy=place).remote() for place in places]:
        with suppress(RayError):  # the node has gone
            problems.append(ray.get(answer))
    for problem in filter(None, problems):
        warn(problem)
    return not (problems and all(problems))


def own_device() -> tuple[str, str]:
    """Give the device of this worker, and a warning if it was given a GPU that it cannot use."""
    if not ray.get_gpu_ids():
        return "cpu", ""
    return ("cpu", problem) if (problem := _problem()) else ("cuda", "")


@cache
def _problem() -> str:
    from trainables.neural.gpu import why_unusable

    if not (reason := why_unusable()):
        return ""
    return f"The GPU of {socket.gethostname()} cannot be used, so a CPU does its work. {reason}"
