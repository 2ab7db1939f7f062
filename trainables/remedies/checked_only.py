"""Trusting none of the given labels."""

from dataclasses import dataclass

import numpy as np

from trainables.model import Model, Training
from trainables.remedies.base import CheckedRows, CheckingRemedy, Repaired


@dataclass(frozen=True)
class CheckedOnly(CheckingRemedy):
    """Train on the checked rows alone, with their true labels."""

    kind = "checked-only"
    version = 1

    def apply(self, training: Training, checked: CheckedRows, model: Model) -> Repaired:
        nothing = Repaired(training.labels, np.zeros(len(training.labels), np.float32))
        return nothing.with_checked(checked)
