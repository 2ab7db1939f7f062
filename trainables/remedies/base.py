"""What every remedy is given, and what it gives back."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from trainables.model import Model, Size, Training, require_positive

NO_CLASS = -1
"""The given label of a row that has none, or the true label of one that fits no class."""

_FEWEST_TYPICAL = 50


@dataclass(frozen=True)
class CheckedRows:
    """The training rows whose true labels are known."""

    rows: NDArray[np.int64]  # their positions among the training rows, each at most once
    labels: NDArray[np.int64]  # a class's number, or `NO_CLASS`
    chosen: NDArray[np.bool_] | None = None  # which rows were not drawn at random, if any

    @classmethod
    def none(cls) -> "CheckedRows":
        return cls(np.empty(0, np.int64), np.empty(0, np.int64))

    @property
    def was_chosen(self) -> NDArray[np.bool_]:
        return np.zeros(len(self), bool) if self.chosen is None else self.chosen

    @property
    def most_typical(self) -> NDArray[np.int64]:
        """The places of the random rows. If those are few, chosen rows make up their number."""
        count = max(np.count_nonzero(~self.was_chosen), _FEWEST_TYPICAL)
        return np.argsort(self.was_chosen, kind="stable")[:count]

    def take(self, places: NDArray[np.int64 | np.bool_] | slice) -> "CheckedRows":
        return CheckedRows(self.rows[places], self.labels[places], self.was_chosen[places])

    def __len__(self) -> int:
        return len(self.rows)


@dataclass(frozen=True)
class Guesses:
    """The label that a remedy takes for each row's true one, and the chance that it is right.

    A checked row's guess is made without its answer, so those rows show how good the others are.
    """

    labels: NDArray[np.int64]
    probabilities: NDArray[np.float32]


@dataclass(frozen=True)
class Repaired:
    """A label and a weight for each training row. A row of weight 0 is not trained on."""

    labels: NDArray[np.int64]
    weights: NDArray[np.float32]
    guesses: Guesses | None = None

    @classmethod
    def unchanged(cls, training: Training) -> "Repaired":
        """Keep the given labels. A row that has none gets weight 0."""
        ones = (training.labels != NO_CLASS).astype(np.float32)
        return cls(training.labels, ones if training.weights is None else ones * training.weights)

    def with_checked(self, checked: CheckedRows, weight: float = 1) -> "Repaired":
        """Give each checked row its true label and this weight, or weight 0 if it has no class."""
        labels, weights, known = self.labels.copy(), self.weights.copy(), checked.labels != NO_CLASS
        labels[checked.rows[known]] = checked.labels[known]
        weights[checked.rows] = weight * known
        return replace(self, labels=labels, weights=weights)

    def applied_to(self, training: Training) -> Training:
        """Give what a model is to be fitted on."""
        return replace(training, labels=self.labels).weighted(self.weights)


class Remedy(ABC):
    """A frozen dataclass of parameters. Its docstring's first line describes it."""

    kind: ClassVar[str]
    version: ClassVar[int]  # raised when its output changes, so that stored scores are not reused
    checks_every_row: ClassVar[bool] = False  # that has a true label, and not `rows_to_check`

    @property
    def rows_to_check(self) -> int:
        return 0

    def seconds(self, size: Size) -> float:
        """Estimate the time of `apply` on one core, only to tell long work from short."""
        return 0

    def memory_gb(self, size: Size) -> float:
        """Estimate the peak memory of `apply`."""
        return 0

    @abstractmethod
    def apply(self, training: Training, checked: CheckedRows, model: Model) -> Repaired:
        """Repair the labels for `model`, which is fitted next. The result must be reproducible."""


@dataclass(frozen=True)
class CheckingRemedy(Remedy):
    """A remedy that learns from checked rows.

    A study draws `checked` of the training rows at random, and reveals their true labels.
    """

    checked: int = 200

    def __post_init__(self) -> None:
        require_positive(self, "checked")

    @property
    def rows_to_check(self) -> int:
        return self.checked
