"""Whether the nodes see the same place as the driver. If not, each task would fail on its own."""

import uuid

import ray
from ray.exceptions import RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from sweep.engine.nodes import node_shapes
from sweep.engine.resources import off_gpu_nodes
from sweep.errors import BadInput
from sweep.store.path import StorePath


def require_store_access(place: StorePath) -> None:
    """Tries each other node that has CPUs. If none is up, waits for the autoscaler's first."""
    nodes = [node for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
    here = ray.get_runtime_context().get_node_id()
    options = {
        f"The node {node['NodeManagerAddress']}": {
            "num_cpus": 0,
            "scheduling_strategy": NodeAffinitySchedulingStrategy(node["NodeID"], soft=True),
        }
        for node in nodes
        if node["NodeID"] != here
    }
    if not nodes:
        options["A worker node"] = {"resources": off_gpu_nodes(node_shapes())}
    if not options:
        return

    token = place / f".{uuid.uuid4().hex}.tmp"
    token.write_bytes(b"")
    try:
        probe = ray.remote(lambda file: (file.read_bytes(), file.write_bytes(b"")))
        answers = {name: probe.options(**each).remote(token) for name, each in options.items()}
        for name, answer in answers.items():
            try:
                ray.get(answer)
            except RayTaskError as error:
                raise BadInput(f"{name} cannot use {place.path}: {_reason(error)}") from None
    finally:
        token.delete()


def _reason(error: RayTaskError) -> str:
    if isinstance(error.cause, FileNotFoundError):
        return (
            "it does not see what this machine writes there. Give a place that all nodes share: "
            "s3://, gs://, or a folder that each has mounted at the same path."
        )
    if isinstance(error.cause, OSError | BadInput):
        return str(error.cause)
    return f"{str(error).splitlines()[-1]}. Is the same noisesweep installed on every node?"
