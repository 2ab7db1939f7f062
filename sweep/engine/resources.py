"""The nodes that a cluster has or may start, and what a trial asks of them.

A request that no node can meet would wait for ever.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from operator import itemgetter
from pathlib import Path
from typing import Any

import ray
import yaml

from sweep.errors import BadInput
from trainables.model import Needs

Resources = Mapping[str, float]

_HEAD = "node:__internal_head__"
_GB = 2**30
# Nodes that have this resource take all work that needs no GPU. The autoscaler only prefers CPU
# nodes for such work, and starts GPU nodes for it once the others are at their limit.
_CPU_NODE = "cpu-node"


def node_shapes() -> list[Resources]:
    """Give the resources of the nodes that are up, and of those that may be started."""
    return [*_nodes_up(), *startable(_launcher_config())]


def largest_cluster() -> list[Resources]:
    """Give the head and the most workers that may run. With no autoscaler, give the nodes up."""
    workers = startable(_launcher_config())
    return [node for node in _nodes_up() if _HEAD in node or not workers] + workers


def startable(config: Mapping[str, Any]) -> list[Resources]:
    """Give each worker that a launcher's file allows. A list of fixed hosts states no resources."""
    return [
        kind["resources"]
        for name, kind in config.get("available_node_types", {}).items()
        if name != config["head_node_type"] and kind.get("resources")
        for _ in range(kind["max_workers"])
    ]


def is_up(wanted: Resources) -> bool:
    """Whether some node that is up could meet this request, if it were idle."""
    return any(_fits(wanted, node) for node in _nodes_up())


def _nodes_up() -> list[Resources]:
    return [node["Resources"] for node in ray.nodes() if node["Alive"]]


def _launcher_config() -> Mapping[str, Any]:
    """Read the file that `ray up` leaves on the head, where jobs run.

    Ray has a call for this, `get_cluster_config`, but its autoscaler never gives it an answer.
    """
    node, file = ray._private.worker.global_worker.node, Path.home() / "ray_bootstrap_config.yaml"
    # If this process started Ray itself, the file is about another cluster.
    if node and not node.head and file.exists():
        return yaml.safe_load(file.read_bytes()) or {}
    return {}


def slots_for(wanted: Resources, nodes: list[Resources]) -> int:
    """Count how many such requests these nodes can meet at once."""
    return sum(
        int(min(node[name] / amount for name, amount in wanted.items() if amount and name in node))
        for node in nodes
        if _fits(wanted, node)
    )


def off_gpu_nodes(nodes: list[Resources]) -> dict[str, float]:
    return {_CPU_NODE: 0.001} if any(_CPU_NODE in node for node in nodes) else {}


def request(
    needs: Needs,
    nodes: list[Resources],
    title: str,
    can_start: Callable[[Resources], bool] = lambda wanted: False,
) -> Resources:
    """The first that some node, old or new, can meet: with a GPU, on a CPU node, or anywhere."""
    plain = {"CPU": needs.cpus, "memory": int(needs.memory_gb * _GB)}
    with_gpu = [plain | {"GPU": needs.gpu}] if needs.gpu else []
    for wanted in (*with_gpu, plain | off_gpu_nodes(nodes), plain):
        if any(_fits(wanted, node) for node in nodes) or can_start(wanted):
            return wanted
    cpus, memory = (max(node.get(name, 0) for node in nodes) for name in ("CPU", "memory"))
    raise BadInput(
        f"{title} asks for {needs.cpus:g} CPUs and {needs.memory_gb:g} GB on one node. The most "
        f"that a node has is {cpus:g} CPUs and {memory / _GB:.1f} GB. Lower the model's cpus or "
        "memory_gb, or the dataset's limit."
    )


def as_options(wanted: Resources) -> dict[str, Any]:
    """Give a request as the options of a task or an actor."""
    names = {"CPU": "num_cpus", "GPU": "num_gpus", "memory": "memory"}
    own = {name: amount for name, amount in wanted.items() if name not in names}
    return {option: wanted[name] for name, option in names.items() if name in wanted} | {
        "resources": own
    }


def in_words(wanted: Resources) -> str:
    units = {"CPU": 1, "GPU": 1, "memory": _GB}
    amounts = (f"{wanted[x] / unit:.3g} {x}" for x, unit in units.items() if wanted.get(x))
    return ", ".join(amounts).replace("memory", "GB") or ", ".join(wanted)


def with_share_of(mapped_bytes: int, wanted: Resources, nodes: list[Resources]) -> Resources:
    """Add a worker's share of a file that all workers on a node map into memory once.

    A mapped file can be paged out, so it never makes a request too large for a node.
    """
    known = [node for node in nodes if "memory" in node and _fits(wanted, node)]
    if not (mapped_bytes and known):
        return wanted
    rooms = ({**node, "memory": node["memory"] - mapped_bytes} for node in known)
    workers = max(1, min(slots_for(wanted, [room]) for room in rooms))
    memory = wanted["memory"] + mapped_bytes // workers
    return {**wanted, "memory": min(memory, *(node["memory"] for node in known))}


def levelled(requests: Mapping[str, Resources], slots: Mapping[str, int]) -> dict[str, Resources]:
    """Make requests that differ only in memory the same, if as many can still run at once.

    Tune gives a free worker only a trial with the very same request. Without this, trials would
    start out of order, and each change of request would cost the start of a new worker.
    """
    pools: dict[tuple[object, ...], list[str]] = defaultdict(list)
    for key, wanted in requests.items():
        pools[slots[key], *{**wanted, "memory": None}.items()].append(key)
    same: dict[str, Resources] = {}
    for keys in pools.values():
        same |= dict.fromkeys(keys, max(map(requests.__getitem__, keys), key=itemgetter("memory")))
    return same


def _fits(wanted: Resources, node: Resources) -> bool:
    # The autoscaler may not know a node's memory before it has started one.
    return all(
        node.get(name, amount if name == "memory" else 0) >= amount
        for name, amount in wanted.items()
    )
