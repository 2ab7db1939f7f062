"""Trusting none of the given labels."""

from dataclasses import dataclass

import numpy as np

from trainables.model import Model, Training
from trainables.remedies.base import CheckedRows, Remedy, Repaired


@dataclass(frozen=True)
class CheckedOnly(Remedy):
    """Train on the checked rows alone, with their true labels."""

    checked: int = 200  # how many random rows a study checks

    kind = "checked-only"
    version = 1

    def __post_init__(self) -> None:
        if self.checked < 1:
            raise ValueError("checked must be above 0")

    def apply(self, training: Training, checked: CheckedRows, model: Model) -> Repaired:
        nothing = Repaired(training.labels, np.zeros(len(training.labels), np.float32))
        return nothing.with_checked(checked)
