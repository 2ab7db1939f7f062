"""Doing nothing, which every other remedy is compared with."""

from dataclasses import dataclass

from trainables.model import Model, Training
from trainables.remedies.base import CheckedRows, Remedy, Repaired


@dataclass(frozen=True)
class NoRemedy(Remedy):
    """Train on the labels as they are given."""

    kind = "none"
    version = 1

    def apply(self, training: Training, checked: CheckedRows, model: Model) -> Repaired:
        return Repaired.unchanged(training)
