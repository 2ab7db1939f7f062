"""Dropping the rows whose labels look wrong, by confident learning (Northcutt et al. 2021)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from trainables.model import ClassScores, Model, Size, Training
from trainables.models import MODELS
from trainables.remedies.base import NO_CLASS, CheckedRows, Remedy, Repaired
from trainables.remedies.out_of_fold import out_of_fold_scores

_FINDER = MODELS["committee"]()


@dataclass(frozen=True)
class Prune(Remedy):
    """Drop the rows that a cross-validated committee confidently puts in another class."""

    folds: int = 5

    kind = "prune"
    version = 2

    def __post_init__(self) -> None:
        if self.folds < 2:
            raise ValueError("folds must be at least 2")

    def seconds(self, size: Size) -> float:
        return self.folds * _FINDER.needs(size).seconds

    def memory_gb(self, size: Size) -> float:
        return _FINDER.needs(size).memory_gb

    def apply(self, training: Training, checked: CheckedRows, model: Model) -> Repaired:
        rows = np.flatnonzero(training.labels != NO_CLASS)
        chances = out_of_fold_scores(_FINDER, training.take(rows), self.folds)
        weights = Repaired.unchanged(training).weights
        weights[rows[disputed(chances, training.labels[rows])]] = 0
        return Repaired(training.labels, weights).with_checked(checked)


def disputed(chances: ClassScores, labels: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Mark the rows whose likeliest class is not their label, and reaches that class's threshold.

    A class's threshold is its mean probability on the rows that are labelled with it. A class whose
    rows are all disputed keeps them, since the model has then only failed to learn it.
    """
    rows, classes = np.arange(len(labels)), chances.shape[1]
    sizes = np.bincount(labels, minlength=classes)
    thresholds = np.bincount(labels, chances[rows, labels], classes) / np.maximum(sizes, 1)
    best = chances.argmax(1)
    marked = (best != labels) & (chances[rows, best] >= thresholds[best])
    erased = np.bincount(labels[marked], minlength=classes) == sizes
    return np.asarray(marked & ~erased[labels])
