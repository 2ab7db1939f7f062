"""Learning a labeller's habits from a few checked rows, and undoing them in all the others."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from trainables.model import Model, Needs, Size, Training
from trainables.remedies.base import NO_CLASS, CheckedRows, CheckingRemedy, Guesses, Repaired
from trainables.remedies.gaussian_process import Matrix
from trainables.remedies.true_labels import true_label_chances
from trainables.term_features import with_characters
from trainables.utf8 import Indices

FEWEST_CHECKED = 5
"""A class keeps its given labels until this many of the rows that have its label are checked."""

_MOST_TEACHERS = 2000  # the regression takes cubic time in the checked rows
_CHECKED_WEIGHT = 3
_LEAST_WEIGHT = 0.01
_MATCHING_STEPS = 30


@dataclass(frozen=True)
class Relabel(CheckingRemedy):
    """Learn the true labels from the checked rows, and relabel and weigh all the other rows."""

    kind = "relabel"
    version = 2

    def seconds(self, size: Size) -> float:
        return _needs(size).seconds

    def memory_gb(self, size: Size) -> float:
        return _needs(size).memory_gb

    def apply(self, training: Training, checked: CheckedRows, model: Model) -> Repaired:
        given, teachers = training.labels, _teachers(checked, training.seed)
        unchanged = Repaired.unchanged(training)
        if (given[teachers.rows] == teachers.labels).all():  # nothing shows a label to be wrong
            return unchanged.with_checked(checked)

        encoder = getattr(model, "sentence_encoder", None)
        vectors = training.texts.sentence_vectors(encoder) if encoder else None
        chances = true_label_chances(training, teachers, vectors)
        labels, weights = given.copy(), unchanged.weights.copy()
        known = np.bincount(given[teachers.rows], minlength=training.classes) >= FEWEST_CHECKED
        if (free := known[given]).any():
            labels[free], certainty = _most_likely(chances[free])
            weights[free] *= certainty / certainty.mean()
        weights[~free] *= _trust_within_class(chances[~free], given[~free])
        own = np.clip(chances[np.arange(len(labels)), labels], 0, 1).astype(np.float32)
        return Repaired(labels, weights, Guesses(labels, own)).with_checked(
            checked, _CHECKED_WEIGHT
        )


def _needs(size: Size) -> Needs:
    seconds = 0.05 + size.megabytes * (0.06 + 0.005 * size.classes)
    memory_gb = 0.4 + 0.04 * size.megabytes + size.gb_for_classes(per_word=28, per_document=64)
    return with_characters(Needs(seconds, memory_gb), size)


def _teachers(checked: CheckedRows, seed: int) -> CheckedRows:
    """Give the checked rows to learn from: those that have a class, the random ones first."""
    order = np.random.default_rng(seed).permutation(np.flatnonzero(checked.labels != NO_CLASS))
    order = order[np.argsort(checked.was_chosen[order], kind="stable")][:_MOST_TEACHERS]
    return CheckedRows(checked.rows[order], checked.labels[order], checked.was_chosen[order])


def _most_likely(chances: Matrix) -> tuple[Indices, NDArray[np.float32]]:
    """Give each row a class, and the lead of that class over the next.

    Taking each row's likeliest class would starve the small classes. So each class gets an offset
    that brings its share of the rows near the share that the chances expect.
    """
    classes = chances.shape[1]
    expected = np.maximum(chances.mean(0), 1e-3)
    offsets = np.zeros(classes, np.float32)
    for _ in range(_MATCHING_STEPS):
        shares = np.bincount((chances + offsets).argmax(1), minlength=classes) / len(chances)
        offsets += 0.05 * np.log(expected / expected.sum() / (shares + 1e-3))
    second, best = np.partition(chances + offsets, -2)[:, -2:].T
    return (chances + offsets).argmax(1), np.clip(best - second, _LEAST_WEIGHT, 1)


def _trust_within_class(chances: Matrix, given: Indices) -> Matrix:
    """Weigh rows that keep their labels. Doubtful rows count less, but their class does not."""
    trust = np.clip(chances[np.arange(len(given)), given], _LEAST_WEIGHT, 1)
    return np.asarray(trust * np.bincount(given)[given] / np.bincount(given, trust)[given])
