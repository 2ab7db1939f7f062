"""Which engine runs a piece of work, and the one for small work."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from sweep.data.vectors.stored import LearntVectors
from sweep.engine.allotment import allotment
from sweep.engine.interface import Engine, TrialListener
from sweep.errors import BadInput
from sweep.grid.work import Trial, Workload
from sweep.privacy import cluster_address
from sweep.progress import Progress
from sweep.store.path import CannotWrite, StorePath
from sweep.store.store import Store
from sweep.tasks.encoding import EncodingJob
from sweep.tasks.fitting import Fitter, failure_of
from sweep.tasks.noise_shards import Injection, noise_shard
from trainables.model import Needs

# Ray and its workers take about ten seconds to start, which two cores win back on twenty of work.
_SECONDS_WORTH_RAY = 20
_MOST_GB_IN_PROCESS = 4


def reason_for_ray(workload: Workload, address: str | None) -> str | None:
    """Say why this work needs Ray, or give None if this process can do it sooner."""
    reasons = {
        "an address was given": address,
        "your program has started it": _ray_is_up(),
        f"RAY_ADDRESS names the cluster at {cluster_address(None)}": cluster_address(None),
        "your own code is kept apart from this process": workload.has_own_code,
        "a fit has a time limit": workload.has_time_limit,
        "a model can use a GPU, if there is one": any(each.gpu for each in workload.needs),
        "the work is large enough to share among cores": workload.seconds > _SECONDS_WORTH_RAY,
        "a model asks for resources of its own": any(
            each.cpus != 1 or each.memory_gb > _MOST_GB_IN_PROCESS for each in workload.needs
        ),
    }
    return next((reason for reason, holds in reasons.items() if holds), None)


def _ray_is_up() -> bool:
    return "ray" in sys.modules and sys.modules["ray"].is_initialized()


@contextmanager
def engine_for(
    workload: Workload,
    address: str | None,
    progress: Progress,
    log: Path | None = None,
    cpus: int | None = None,
) -> Iterator[Engine]:
    """Choose an engine, tell the user which, and keep it running for the length of a `with`."""
    is_local = not (cluster_address(address) or _ray_is_up())
    if cpus and not is_local:
        raise BadInput("--cpus caps a run on this machine, and not a Ray that is up. Leave it out.")
    if is_local and not address and "://" in os.environ.get("RAY_ADDRESS", ""):
        progress.note("RAY_ADDRESS is a URL, so it is not used. To use a cluster, give --address.")
    if not (reason := reason_for_ray(workload, address)):
        progress.note("The work is small, so it runs in this process.")
        with allotment(cpus).limiting_threads():
            yield InProcess()
        return
    progress.note(f"The work runs on Ray, since {reason}.")
    progress.stage("Reaching the cluster's workers" if cluster_address(address) else "Starting Ray")
    from sweep.engine.on_ray import ray_engine

    largest_gb = max((each.memory_gb for each in workload.needs), default=0)
    with ray_engine(address, log, progress, cpus=cpus, largest_gb=largest_gb) as engine:
        yield engine


class InProcess(Engine):
    """A loop over the tasks that Ray would otherwise run."""

    def check(self, destination: StorePath, needs: Mapping[str, Needs]) -> None:
        """There is nothing to refuse: work with needs of its own is sent to Ray."""

    def inject(self, injections: Sequence[Injection]) -> Iterator[None]:
        for injection in injections:
            reports = []
            for job in injection.jobs:
                reports.append(noise_shard(job))
                yield
            injection.finish(reports)

    def learn_vectors(self, wanted: Sequence[LearntVectors], store: Store) -> Iterator[None]:
        for vectors in wanted:
            vectors.learn(store)
            yield

    def encode(self, jobs: Sequence[EncodingJob], store: Store) -> Iterator[None]:
        for job in jobs:
            job.run(store)
            yield

    def run_trials(self, trials: Sequence[Trial], store: Store, listener: TrialListener) -> None:
        fitter = Fitter(store)
        for trial in trials:
            listener.started(trial)
            failure = None
            try:
                for _ in fitter.fits(trial, "cpu"):
                    listener.fitted(trial)
            except CannotWrite:
                raise  # every other trial would be computed in vain
            except Exception as error:
                failure = failure_of(error)
            listener.ended(trial, failure)
