"""What every model promises."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from trainables.sentence_encoder import SentenceEncoder
from trainables.texts import Texts
from trainables.vectors import WordVectors

if TYPE_CHECKING:
    from scipy.sparse import csr_array

ClassScores = NDArray[np.float32]
State = dict[str, Any]
"""All that a classifier has learnt: arrays, and values that JSON can hold. Saved models keep it."""


class Checkpoint(Protocol):
    """Where a fit may leave its state, to go on from there if it is cut short."""

    def load(self) -> bytes | None: ...

    def offer(self, state: Callable[[], bytes]) -> None:
        """Call `state` and store what it gives, if a checkpoint is due."""


@dataclass(frozen=True)
class Training:
    """The rows that a model is fitted on, and the settings of that fit."""

    texts: Texts
    labels: NDArray[np.int64]  # from 0 to `classes` - 1; a class may have no rows
    classes: int
    seed: int = 0
    device: str = "cpu"
    threads: int = 1
    vectors: WordVectors | None = None  # to start from; their size then replaces the model's `dim`
    fresh: Callable[[int], Texts] | None = None  # the same rows as later epochs are to see them
    checkpoint: Checkpoint | None = None
    names: tuple[str, ...] = ()  # of the classes, for users' own models
    # How much each row counts in the loss, always above 0. None counts every row once.
    weights: NDArray[np.float32] | None = None
    # For a remedy, if several sources gave the labels: see `remedies/sources.py`.
    votes: "csr_array | None" = None
    # If some rows are noised copies of others: a number for each row, which it shares with those.
    groups: NDArray[np.int32] | None = None

    def __post_init__(self) -> None:
        if self.weights is not None and not (np.isfinite(self.weights) & (self.weights > 0)).all():
            raise ValueError("each weight must be a number above 0")

    def take(self, rows: NDArray[np.int64]) -> "Training":
        """Keep only these rows, in this order."""
        fresh = self.fresh
        return replace(
            self,
            texts=self.texts.take(rows),
            labels=self.labels[rows],
            fresh=None if fresh is None else lambda epoch: fresh(epoch).take(rows),
            weights=None if self.weights is None else self.weights[rows],
            votes=None if self.votes is None else self.votes[rows],
            groups=None if self.groups is None else self.groups[rows],
        )

    def weighted(self, weights: NDArray[np.floating]) -> "Training":
        """Give the rows these weights. A row of weight 0 is left out, with its words."""
        rows = np.flatnonzero(weights)
        kept = np.asarray(weights[rows], np.float32)
        return replace(self.take(rows), weights=None if (kept == 1).all() else kept)

    def resampled(self) -> "Training":
        """Turn weights into repeated rows, for a model that takes no weights.

        The number of rows stays the same. Each row appears in proportion to its weight, rounded up
        or down by one seeded draw (systematic resampling).
        """
        if self.weights is None or not len(self.weights):
            return replace(self, weights=None)
        ends = np.cumsum(self.weights, dtype=np.float64)
        marks = np.arange(len(ends)) + np.random.default_rng(self.seed).random()
        rows = ends.searchsorted(marks * ends[-1] / len(ends))
        return replace(self.take(rows), weights=None)


@dataclass(frozen=True)
class Size:
    """How large a training set is."""

    documents: int
    megabytes: float
    classes: int
    is_caseless: bool = False  # whether it uses a script without case, such as Chinese

    def times(self, factor: float) -> "Size":
        documents = round(factor * self.documents)
        return replace(self, documents=documents, megabytes=factor * self.megabytes)

    def gb_for_classes(self, per_word: int = 0, per_document: int = 16) -> float:
        """Estimate the arrays that have a column for each class, from their bytes per entry.

        The number of distinct words follows Heaps' law, fitted to newsgroups and Russian tweets.
        """
        words: float = 24_000 * self.megabytes**0.6
        return self.classes * (per_word * words + per_document * self.documents) / 1e9


@dataclass(frozen=True)
class Needs:
    """What one fit asks of a machine."""

    seconds: float  # on one core, and rough: a dry run corrects it with pilot fits
    memory_gb: float
    cpus: float = 1
    gpu: float = 0  # the share of a card that it would use, if there is one


class Classifier(ABC):
    """A fitted model, which gives each text a score for each class."""

    losses: tuple[float, ...] = ()  # mean training loss by epoch, where the model can tell
    warning: str = ""  # what the reader of its scores should know

    @abstractmethod
    def scores(self, texts: Texts) -> ClassScores:
        """Give a row for each text and a column for each class. The highest score wins."""

    @abstractmethod
    def state(self) -> State: ...

    def move_to(self, device: str) -> str:
        """Predict on this device from now on, if the model can. Give the device that it uses."""
        return "cpu"


class Model(ABC):
    """A frozen dataclass of parameters. Its docstring's first line describes it."""

    kind: ClassVar[str]
    version: ClassVar[int]  # raised whenever predictions change, so that stored ones are not reused
    takes_vectors: ClassVar[bool] = False
    needs_vectors: ClassVar[bool] = False  # given none, it has to learn some first
    takes_fresh_texts: ClassVar[bool] = False

    @property
    def sentence_encoder(self) -> SentenceEncoder | None:
        """The encoder whose vectors the model reads, so that they can be computed ahead of it."""
        return None

    def resolved(self) -> Self:
        """Check and pin all that the model takes from outside. Raises `ValueError`."""
        return self

    @abstractmethod
    def needs(self, size: Size) -> Needs: ...

    @abstractmethod
    def fit(self, training: Training) -> Classifier:
        """Train a classifier. On a CPU, the same training always gives the same one."""

    @abstractmethod
    def restore(self, state: State, classes: int) -> Classifier:
        """Rebuild a classifier from its `state`. `restored` also handles a `Majority`."""


class NothingToLearn(Exception):
    """The training rows hold nothing that the model reads. The message says what they lack."""


@dataclass
class Majority(Classifier):
    """Always predicts the commonest class. It is used when there is nothing else to learn."""

    shares: ClassScores
    warning: str = ""

    @classmethod
    def of(cls, training: Training, reason: str) -> "Majority":
        counts = np.bincount(training.labels, training.weights, minlength=training.classes)
        shares = (counts / (counts.sum() or 1)).astype(np.float32)
        return cls(shares, f"{reason}, so the commonest class is always predicted")

    def scores(self, texts: Texts) -> ClassScores:
        return np.tile(self.shares, (len(texts), 1))

    def state(self) -> State:
        return {"majority": self.shares}


def restored(model: Model, state: State, classes: int) -> Classifier:
    """Rebuild any classifier that `model.fit` gave, from its state."""
    return Majority(state["majority"]) if "majority" in state else model.restore(state, classes)


def epochs_for(examples: int, documents: int, fewest: int, most: int) -> int:
    """Give enough epochs to see this many examples, between `fewest` and `most`."""
    return min(max(math.ceil(examples / max(documents, 1)), fewest), most)


def require_positive(parameters: object, *names: str) -> None:
    """Raise `ValueError` unless each of the named parameters is None, or finite and above 0."""
    for name in names:
        value = getattr(parameters, name)
        if value is not None and not 0 < value < math.inf:
            raise ValueError(f"{name} must be above 0")
