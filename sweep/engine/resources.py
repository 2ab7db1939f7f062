"""What a trial asks Ray for. A request that no node can meet would wait for ever."""

from collections.abc import Mapping

import ray
from ray._private.state import state

from sweep.errors import BadInput
from trainables.model import Needs

Resources = Mapping[str, float]

_GB = 2**30


def node_shapes() -> list[Resources]:
    """The nodes that are up, and those that the autoscaler may start."""
    shapes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    if config := state.get_cluster_config():
        groups = config.node_group_configs
        shapes += [dict(group.resources) for group in groups if group.max_count]
    return shapes


def request(needs: Needs, nodes: list[Resources], title: str) -> Resources:
    on_cpu = {"CPU": needs.cpus, "memory": needs.memory_gb * _GB}
    for wanted in [on_cpu | {"GPU": needs.gpu}] * bool(needs.gpu) + [on_cpu]:
        if any(_fits(wanted, node) for node in nodes):
            return wanted
    cpus, memory = (max(node.get(name, 0) for node in nodes) for name in ("CPU", "memory"))
    raise BadInput(
        f"{title} asks for {needs.cpus:g} CPUs and {needs.memory_gb:g} GB on one node. The most "
        f"that a node has is {cpus:g} CPUs and {memory / _GB:.1f} GB. Lower the model's cpus or "
        "memory_gb, or the dataset's limit."
    )


def _fits(wanted: Resources, node: Resources) -> bool:
    # The autoscaler may not know a node's memory before it has started one.
    return all(
        node.get(name, amount if name == "memory" else 0) >= amount
        for name, amount in wanted.items()
    )
