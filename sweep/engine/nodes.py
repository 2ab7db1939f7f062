"""The nodes that a cluster has, and those that its autoscaler may start."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import ray
import yaml

Resources = Mapping[str, float]

_HEAD = "node:__internal_head__"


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
