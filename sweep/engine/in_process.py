"""The engine for small work: a loop over the tasks that Ray would otherwise run."""

from collections.abc import Iterator, Mapping, Sequence

from sweep.data.vectors.learnt import LearntVectors
from sweep.engine.interface import Engine, TrialListener
from sweep.grid.work import Trial
from sweep.store.path import CannotWrite, StorePath
from sweep.store.store import Store
from sweep.tasks.encoding import EncodingJob
from sweep.tasks.fitting import Fitter, failure_of
from sweep.tasks.noise_shards import Injection, noise_shard
from trainables.model import Needs


class InProcess(Engine):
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
            failure = None
            try:
                for _ in fitter.fits(trial, "cpu"):
                    listener.fitted(trial)
            except CannotWrite:
                raise  # every other trial would be computed in vain
            except Exception as error:
                failure = failure_of(error)
            listener.ended(trial, failure)
