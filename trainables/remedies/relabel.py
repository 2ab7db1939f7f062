"""Learning a labeller's habits from a few checked rows, and undoing them in all the others."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from trainables.model import Model, Needs, Size, Training
from trainables.remedies.base import NO_CLASS, CheckedRows, CheckingRemedy, Guesses, Repaired
from trainables.remedies.gaussian_process import Matrix
from trainables.remedies.true_labels import true_label_chances
from trainables.term_features import with_characters
from trainables.utf8 import Indices

_FEWEST_SEEN = 20
_CHECKED_WEIGHT = 3
_LEAST_WEIGHT = 0.01
_MATCHING_STEPS = 20
# How far rare classes are favoured, from 0 (not at all) to 1 (as if all classes were of one size).
_FAVOUR = {"accuracy": 0.65, "macro_f1": 0.9}
_UNSEEN_WEIGHT = 3  # added to each class's, so that a class of one row does not get a huge weight


@dataclass(frozen=True)
class Relabel(CheckingRemedy):
    """Learn the true labels from the checked rows, and relabel and weigh all the other rows."""

    aim: Literal["accuracy", "macro_f1"] = "accuracy"  # macro-F1 favours rare classes more

    kind = "relabel"
    version = 4

    def seconds(self, size: Size) -> float:
        return _needs(size).seconds

    def memory_gb(self, size: Size) -> float:
        return _needs(size).memory_gb

    def apply(self, training: Training, checked: CheckedRows, model: Model) -> Repaired:
        given, teachers = training.labels, _teachers(checked, training.seed)
        repaired, is_clean = Repaired.unchanged(training), _look_clean(given, teachers)
        free = (given == NO_CLASS) | (not is_clean)
        chances = None
        if len(teachers) and free.any():
            chances = true_label_chances(training, teachers, model.sentence_encoder)
        if chances is not None:
            best, lead = _most_likely(chances)
            labels, weights = np.where(free, best, given), np.where(free, lead, np.float32(1))
            weights *= 1 if training.weights is None else training.weights
            guesses = Guesses(labels, chances[np.arange(len(labels)), labels])
            repaired = Repaired(labels, weights, guesses)
        repaired = repaired.with_checked(checked, 1 if is_clean else _CHECKED_WEIGHT)
        if is_clean and self.aim == "accuracy":
            return repaired
        return _balanced(repaired, _FAVOUR[self.aim])


def _needs(size: Size) -> Needs:
    seconds = 0.05 + size.megabytes * (0.15 + 0.02 * size.classes) + 4e-5 * size.documents
    memory_gb = 0.5 + 0.06 * size.megabytes + size.gb_for_classes(per_word=60, per_document=80)
    return with_characters(Needs(seconds, memory_gb), size)


def _teachers(checked: CheckedRows, seed: int) -> CheckedRows:
    """Give the checked rows to learn from: those that have a class, the random ones first."""
    order = np.random.default_rng(seed).permutation(np.flatnonzero(checked.labels != NO_CLASS))
    return checked.take(order[np.argsort(checked.was_chosen[order], kind="stable")])


def _look_clean(given: Indices, checked: CheckedRows) -> bool:
    """Whether no checked label is wrong, unless that is only because the rows have no labels."""
    seen = given[checked.rows]
    confirmed, unlabelled = (seen == checked.labels).sum(), (seen == NO_CLASS).sum()
    return bool(confirmed + unlabelled == len(seen) and confirmed >= min(unlabelled, _FEWEST_SEEN))


def _most_likely(chances: Matrix) -> tuple[Indices, NDArray[np.float32]]:
    """Give each row a class, and the lead of that class over the next.

    Taking each row's likeliest class would starve the small classes. So each class's chances are
    scaled until it gets about as many rows as they expect.
    """
    expected = chances.sum(0) + 1
    scales = expected**-0.25
    for _ in range(_MATCHING_STEPS):
        found = np.bincount((chances * scales).argmax(1), minlength=len(scales)) + 1
        scales *= (expected / found) ** 0.2
    scaled = chances * scales
    second, best = np.partition(scaled, -2)[:, -2:].T
    return scaled.argmax(1), np.clip((best - second) / scaled.sum(1), _LEAST_WEIGHT, 1)


def _balanced(repaired: Repaired, favour: float) -> Repaired:
    """Move weight from large classes to small ones, which a model would otherwise give up."""
    labels, weights = repaired.labels.clip(0), repaired.weights
    moved = weights / (np.bincount(labels, weights)[labels] + _UNSEEN_WEIGHT) ** favour
    return replace(
        repaired, weights=(moved * weights.sum() / (moved.sum() or 1)).astype(np.float32)
    )
