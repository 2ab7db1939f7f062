"""What `sweep.repair` gives back."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from sweep.checking.rounds import Checking
from sweep.questions.repair.page import REPORT_FILE, repair_summary
from sweep.questions.repair.record import Change, NewLabels, Outcome, Repair, RepairFigures, Routing
from sweep.questions.repair.rows import Repaired
from sweep.questions.repair.sentences import sentences
from sweep.stats.intervals import Interval
from sweep.store.folder import Folder


@dataclass(frozen=True, eq=False)
class RepairResult:
    """A repair's findings. They are shown, and their tables are indexed, as an audit's are.

    Attributes:
        repaired: The rows of `repaired.csv`.
        check: The random sample, as in an audit.
        next: The rows most worth checking next. Fill in `true_label`, and give it as `fixes`.
        model: The folder of the saved model.
        report: The path of `repair.html`.
        record: What the store keeps, from which the report is made.
    """

    repaired: pd.DataFrame
    check: pd.DataFrame
    next: pd.DataFrame
    model: Path
    report: Path
    record: Repair

    @classmethod
    def of(cls, record: Repair, checking: Checking, repaired: Repaired, folder: Folder) -> Self:
        check = checking.for_python(checking.check)
        tables = repaired.as_frame(checking), check, checking.for_python(repaired.to_check)
        return cls(*tables, folder.model, folder.path / REPORT_FILE, record)

    @property
    def figures(self) -> RepairFigures:
        """All that `repair.json` holds."""
        return self.record.figures

    @property
    def remedy(self) -> str:
        """The name of the remedy that was chosen, or "none"."""
        return self.figures.remedy

    @property
    def remedies(self) -> dict[str, Outcome]:
        """`before`, `after` and `gain` for each remedy that was tried with the saved model."""
        return self.figures.remedies

    @property
    def before(self) -> Interval | None:
        """The true accuracy of `svm` on the given labels, or None if no row has been checked."""
        return self.figures.before

    @property
    def after(self) -> Interval | None:
        """The true accuracy of the saved model: `estimate`, `low` and `high`."""
        return self.figures.after

    @property
    def gain(self) -> Interval | None:
        """`after` minus `before`. The gain is proven only if `low` is above 0."""
        return self.figures.gain

    @property
    def macro_f1(self) -> Change | None:
        """`before`, `after` and `gain` in macro-F1, over the classes that the sample holds."""
        return self.figures.macro_f1

    @property
    def classes(self) -> pd.DataFrame:
        """A row for each class: its training rows, and its recall and precision on the sample."""
        rows = [each.model_dump(exclude_none=True) for each in self.figures.classes]
        return pd.json_normalize(rows, sep="_").set_index("label")

    @property
    def relabelled(self) -> NewLabels | None:
        """How many `rows` got another label, the share that is `right`, and that `were_right`."""
        return self.figures.relabelled

    @property
    def routing(self) -> Routing | None:
        """The `share` of texts that the model routes at each `precision` of its `promises`."""
        return self.figures.routing

    def __repr__(self) -> str:
        return "\n".join(sentences(self.record, in_python=True))

    def _repr_html_(self) -> str:
        return repair_summary(self.record)
