"""What an audit found. The store keeps it, and `audit.json` is its `Figures`."""

from typing import Literal

from pydantic import Field

from sweep.store.records import Record

Verdict = Literal["flatters", "understates", "cannot tell"]


class Interval(Record):
    estimate: float
    low: float
    high: float


class Accuracy(Record):
    dirty_accuracy: Interval
    true_accuracy: Interval | None = None
    dirty_score: Verdict | None = None


class Comparison(Record):
    """On the checked rows."""

    better: str
    worse: str
    wins: int  # rows that the better one alone has right
    losses: int
    p_value: float  # McNemar's exact one, with Holm's correction


class Check(Record):
    filled: int
    skipped: int  # blank rows before the last filled one
    more_to_halve: int  # the interval of the true accuracy, once the skipped rows are filled


class AfterFixes(Record):
    changed: int
    models: dict[str, Accuracy]
    label_error_rate: Interval | None = None
    comparisons: dict[str, Comparison] | None = None  # for each model, of "before" and "after"


class Instance(Record):
    what: str
    rows: int
    row: int  # of the example
    text: str


class Sign(Record):
    name: str
    rows: int
    instances: tuple[Instance, ...]


class Figures(Accuracy):
    """Its own accuracies are those of the first model."""

    rows: int
    models: dict[str, Accuracy]
    signs: tuple[Sign, ...]
    label_error_rate: Interval | None = None
    check: Check | None = None
    comparisons: tuple[Comparison, ...] = ()
    after_fixes: AfterFixes | None = None


class Suspect(Record):
    row: int
    text: str
    label: str
    suggested_label: str


class ReviewFile(Record):
    name: str  # of the file
    key: str  # of its content before anyone has filled it in


class Audit(Record):
    file: str
    data: str  # the key of its rows
    seed: int
    sample: int
    figures: Figures
    suspects: tuple[Suspect, ...]  # the first few
    review_files: dict[str, ReviewFile] = Field(alias="handouts")  # by the file's usual name
