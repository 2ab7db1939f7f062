"""What `sweep.audit` gives back."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from sweep.checking.rounds import Checking
from sweep.questions.audit.page import audit_summary
from sweep.questions.audit.record import Audit, Figures
from sweep.questions.audit.sentences import sentences
from sweep.stats.intervals import Interval
from sweep.store.folder import Folder


@dataclass(frozen=True, eq=False)
class AuditResult:
    """An audit's findings. A notebook shows the top of its report, and `print` its sentences.

    The tables have the index of a DataFrame that you gave, and the type of its labels. The
    accuracies are those of the first column of predictions, or else of the first model.

    Attributes:
        check: The random sample, with the answers so far. Fill in `true_label` for `checked`.
        suspects: All rows, likeliest wrong first. Correct `label`, and give the table as `fixes`.
        report: The path of `report.html`.
        record: What the store keeps, from which the report is made.
    """

    check: pd.DataFrame
    suspects: pd.DataFrame
    report: Path
    record: Audit

    @classmethod
    def of(cls, record: Audit, checking: Checking, suspects: pd.DataFrame, folder: Folder) -> Self:
        check = checking.for_python(checking.check)
        return cls(check, checking.for_python(suspects), folder.report, record)

    @property
    def figures(self) -> Figures:
        """All that `audit.json` holds. `figures.models` has each model and column by name."""
        return self.record.figures

    @property
    def dirty_accuracy(self) -> Interval:
        """The score against the given labels: `estimate`, `low` and `high`."""
        return self.figures.dirty_accuracy

    @property
    def true_accuracy(self) -> Interval | None:
        """The accuracy by the checked rows, or None if there are none."""
        return self.figures.true_accuracy

    @property
    def label_error_rate(self) -> Interval | None:
        """The share of given labels that are wrong, or None if no row has been checked."""
        return self.figures.label_error_rate

    def __repr__(self) -> str:
        return "\n".join(sentences(self.record, in_python=True))

    def _repr_html_(self) -> str:
        return audit_summary(self.record)
