"""What both engines do. They run the same tasks, and so write the same bytes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

from sweep.data.vectors.stored import LearntVectors
from sweep.grid.work import Trial
from sweep.store.path import StorePath
from sweep.store.records import Failure
from sweep.store.store import Store
from sweep.tasks.encoding import EncodingJob
from sweep.tasks.noise_shards import Injection
from trainables.model import Needs


class TrialListener(Protocol):
    def started(self, trial: Trial) -> None:
        """A worker has begun on the trial. This may be said more than once."""

    def fitted(self, trial: Trial) -> None:
        """One of the trial's fits has been scored."""

    def ended(self, trial: Trial, failure: Failure | None) -> None:
        """The trial has finished, or has failed for good."""


class Engine(Protocol):
    def check(self, destination: StorePath, needs: Mapping[str, Needs]) -> None:
        """Refuse work that could never finish here. `needs` is by the title of a cell."""

    def inject(self, injections: Sequence[Injection]) -> Iterator[None]:
        """Write the noised sets, and yield after each shard."""

    def learn_vectors(self, wanted: Sequence[LearntVectors], store: Store) -> Iterator[None]:
        """Learn word vectors, and yield after each set of them."""

    def encode(self, jobs: Sequence[EncodingJob], store: Store) -> Iterator[None]:
        """Compute sentence vectors, and yield after each job."""

    def run_trials(self, trials: Sequence[Trial], store: Store, listener: TrialListener) -> None:
        """Fit and score. A trial that fails does not stop the others."""
