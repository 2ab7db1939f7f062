"""Using the checked rows in the plainest way."""

from dataclasses import dataclass

from trainables.model import Model, Training
from trainables.remedies.base import CheckedRows, Remedy, Repaired


@dataclass(frozen=True)
class Fix(Remedy):
    """Give the checked rows their true labels, and leave all other rows as they are."""

    checked: int = 200  # how many random rows a study checks

    kind = "fix"
    version = 1

    def __post_init__(self) -> None:
        if self.checked < 1:
            raise ValueError("checked must be above 0")

    def apply(self, training: Training, checked: CheckedRows, model: Model) -> Repaired:
        return Repaired.unchanged(training).with_checked(checked)
