"""Using the checked rows in the plainest way."""

from dataclasses import dataclass

from trainables.model import Model, Training
from trainables.remedies.base import CheckedRows, CheckingRemedy, Remedy, Repaired


@dataclass(frozen=True)
class Fix(CheckingRemedy):
    """Give the checked rows their true labels, and leave all other rows as they are."""

    kind = "fix"
    version = 1

    def apply(self, training: Training, checked: CheckedRows, model: Model) -> Repaired:
        return Repaired.unchanged(training).with_checked(checked)


@dataclass(frozen=True)
class Oracle(Remedy):
    """Give every row its true label, to show what cleaning all the labels would bring."""

    kind = "oracle"
    version = 1
    checks_every_row = True

    def apply(self, training: Training, checked: CheckedRows, model: Model) -> Repaired:
        return Repaired.unchanged(training).with_checked(checked)
