"""What `sweep.audit` gives back."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import pandas as pd

from sweep.questions.audit.page import audit_summary
from sweep.questions.audit.record import Audit, Figures
from sweep.questions.audit.sentences import sentences
from sweep.stats.intervals import Interval


@dataclass(frozen=True, eq=False)
class AuditResult:
    """An audit's findings. A notebook shows the top of its report, and `print` its sentences.

    In the tables, `row` counts the data's rows from 0. If the data was a DataFrame, the tables have
    its index, so their columns line up with its own. The accuracies are those of the first column
    of predictions, or else of the first model.

    Attributes:
        check: The random sample: `row`, `text` and an empty `true_label`. Fill that in, and give
            the table as `checked`.
        suspects: All rows, likeliest wrong first. Correct `label`, and give the table as `fixes`.
        report: The path of `report.html`.
        record: What the store keeps, from which the report is made.
    """

    check: pd.DataFrame
    suspects: pd.DataFrame
    report: Path
    record: Audit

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

    def indexed_by(self, index: pd.Index) -> Self:
        """Give the tables the index of the DataFrame that was audited."""
        check, suspects = (x.set_axis(index.take(x["row"])) for x in (self.check, self.suspects))
        return replace(self, check=check, suspects=suspects)

    def __repr__(self) -> str:
        return "\n".join(sentences(self.record, in_python=True))

    def _repr_html_(self) -> str:
        return audit_summary(self.record)
