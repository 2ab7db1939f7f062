"""The engine for all other work: Ray Data injects the noise, and then Ray Tune runs the trials."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from sweep.data.vectors.learnt import LearntVectors
from sweep.engine.cluster import cluster
from sweep.engine.encoding import run_encoding
from sweep.engine.gpus import gpus_are_worth_asking_for
from sweep.engine.injection import run_injections
from sweep.engine.interface import Engine, TrialListener
from sweep.engine.nodes import Resources, largest_cluster, node_shapes
from sweep.engine.ordering import WholeTrials, in_order
from sweep.engine.resources import levelled, request, slots_for, with_share_of
from sweep.engine.store_access import require_store_access
from sweep.engine.trials import run_trials
from sweep.engine.vectors import learn_vectors
from sweep.engine.waiting import explaining_waits
from sweep.grid.work import Trial
from sweep.progress import Progress
from sweep.store.path import StorePath
from sweep.store.store import Store
from sweep.tasks.encoding import ENCODER_NEEDS, EncodingJob
from sweep.tasks.noise_shards import Injection
from trainables.model import Needs


class OnRay(Engine):
    def __init__(self, scratch: Path, progress: Progress) -> None:
        self._scratch, self._nodes = scratch, node_shapes()
        self._warn_once = cache(progress.warn)

    def check(self, destination: StorePath, needs: Mapping[str, Needs]) -> None:
        require_store_access(destination)
        self._nodes = node_shapes()  # that may have waited for the cluster's first worker
        for title, each in needs.items():
            self._request(each, title)

    def inject(self, injections: Sequence[Injection]) -> Iterator[None]:
        return run_injections(injections)

    def learn_vectors(self, wanted: Sequence[LearntVectors], store: Store) -> Iterator[None]:
        return learn_vectors(wanted, store)

    def encode(self, jobs: Sequence[EncodingJob], store: Store) -> Iterator[None]:
        return run_encoding(
            jobs, store, self._request(ENCODER_NEEDS, "The encoder"), self._warn_once
        )

    def run_trials(self, trials: Sequence[Trial], store: Store, listener: TrialListener) -> None:
        largest = largest_cluster()

        @cache
        def request_and_slots(needs: Needs, vectors: str | None) -> tuple[Resources, int]:
            mapped = store.vectors.matrix(vectors).size() if vectors else 0
            wanted = with_share_of(mapped, self._request(needs, "A cell"), self._nodes)
            return wanted, slots_for(wanted, largest)

        requests, slots = {}, {}
        for trial in trials:
            requests[trial.key], slots[trial.key] = request_and_slots(trial.needs, trial.vectors)
        units = in_order(trials, slots)
        listener = WholeTrials(units, listener)
        run_trials(
            units, levelled(requests, slots), store, listener, self._scratch, self._warn_once
        )

    def _request(self, needs: Needs, title: str) -> Resources:
        if needs.gpu and not self._asks_for_gpus:
            needs = replace(needs, gpu=0)
        return request(needs, self._nodes, title)

    @cached_property
    def _asks_for_gpus(self) -> bool:
        return gpus_are_worth_asking_for(self._warn_once)


@contextmanager
def ray_engine(address: str | None, log: Path | None, progress: Progress) -> Iterator[Engine]:
    """Start Ray or connect to it, for the length of a `with`. Ray's own messages go to `log`."""
    with cluster(address, log) as scratch, explaining_waits(progress):
        yield OnRay(scratch, progress)
