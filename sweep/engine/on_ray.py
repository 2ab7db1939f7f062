"""The engine for all other work: Ray Data injects the noise, and then Ray Tune runs the trials."""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from sweep.data.vectors.stored import LearntVectors
from sweep.engine.cluster import cluster
from sweep.engine.gpus import gpus_are_worth_asking_for
from sweep.engine.interface import Engine, TrialListener
from sweep.engine.ordering import WholeTrials, bundles_of
from sweep.engine.ray_data import run_encoding, run_injections
from sweep.engine.resources import (
    Resources,
    is_up,
    largest_cluster,
    levelled,
    node_shapes,
    off_gpu_nodes,
    request,
    slots_for,
    with_share_of,
)
from sweep.engine.trials import run_trials
from sweep.engine.waiting import can_start, explaining_waits, wait_for_node
from sweep.errors import BadInput
from sweep.grid.work import Trial
from sweep.progress import Progress
from sweep.store.path import StorePath
from sweep.store.store import Store
from sweep.tasks.encoding import EncodingJob
from sweep.tasks.noise_shards import Injection
from trainables.model import Needs


class OnRay(Engine):
    def __init__(self, scratch: Path, progress: Progress) -> None:
        self._scratch, self._nodes = scratch, node_shapes()
        self._warn_once, self._note_once = cache(progress.warn), cache(progress.note)
        self._request_for: dict[Needs, Resources] = {}

    def check(self, destination: StorePath, needs: Mapping[str, Needs]) -> None:
        require_store_access(destination)
        self._nodes = node_shapes()  # that may have waited for the cluster's first worker
        for title, each in needs.items():
            self._request(each, title)

    def inject(self, injections: Sequence[Injection]) -> Iterator[None]:
        return run_injections(injections)

    def learn_vectors(self, wanted: Sequence[LearntVectors], store: Store) -> Iterator[None]:
        """Learn each set of vectors in a task of its own, and yield after each."""
        learn = ray.remote(resources=off_gpu_nodes(node_shapes()))(lambda each: each.learn(store))
        running = [learn.remote(vectors) for vectors in wanted]
        while running:
            done, running = ray.wait(running)
            try:
                ray.get(done)
            except RayTaskError as error:
                raise (error.cause if isinstance(error.cause, BadInput) else error) from None
            yield

    def encode(self, jobs: Sequence[EncodingJob], store: Store) -> Iterator[None]:
        for needs in dict.fromkeys(job.needs for job in jobs):
            alike = [job for job in jobs if job.needs == needs]
            wanted = self._request(needs, "The encoder")
            yield from run_encoding(alike, store, wanted, self._warn_once)

    def run_trials(self, trials: Sequence[Trial], store: Store, listener: TrialListener) -> None:
        largest = largest_cluster()

        @cache
        def request_and_slots(needs: Needs, vectors: str | None) -> tuple[Resources, int]:
            mapped = store.vectors.matrix(vectors).size() if vectors else 0
            wanted = with_share_of(mapped, self._request(needs, "A cell"), self._nodes)
            return wanted, slots_for(wanted, largest) or 1  # 0 if its node is still to start

        requests, slots = {}, {}
        for trial in trials:
            requests[trial.key], slots[trial.key] = request_and_slots(trial.needs, trial.vectors)
        bundles = bundles_of(trials, levelled(requests, slots), slots)
        run_trials(bundles, store, WholeTrials(bundles, listener), self._scratch, self._warn_once)

    def _request(self, needs: Needs, title: str) -> Resources:
        needs = replace(needs, seconds=0, gpu=needs.gpu and needs.gpu * self._asks_for_gpus)
        if needs not in self._request_for:  # the autoscaler takes seconds to answer
            self._request_for[needs] = request(needs, self._nodes, title, can_start)
        if needs.gpu and "GPU" not in self._request_for[needs]:
            self._note_once(
                "No GPU is at hand for a model that could use one, so CPUs do its work."
            )
        return self._request_for[needs]

    @cached_property
    def _asks_for_gpus(self) -> bool:
        return gpus_are_worth_asking_for(self._warn_once)


@contextmanager
def ray_engine(
    address: str | None, log: Path | None, progress: Progress, **local: Any
) -> Iterator[Engine]:
    """Start Ray or connect to it, for the length of a `with`. Ray's own messages go to `log`."""
    with cluster(address, log, **local) as scratch, explaining_waits(progress):
        yield OnRay(scratch, progress)


def require_store_access(place: StorePath) -> None:
    """Refuse a place that the nodes do not see as the driver does, or each task would fail alone.

    This tries each other node that has CPUs. If none is up, it waits for the autoscaler's first.
    """
    if not is_up({"CPU": 1}):
        wait_for_node({"CPU": 1, **off_gpu_nodes(node_shapes())})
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
