"""What an audit found. The store keeps it, and `audit.json` is its `Figures`."""

from typing import Literal

from pydantic import Field

from sweep.checking.estimates import Agreement
from sweep.checking.review_files import ReviewFile
from sweep.stats.intervals import Interval
from sweep.store.records import Record

Verdict = Literal["flatters", "understates", "cannot tell"]

_SIGNIFICANT = 0.05


class Accuracy(Record):
    """How often a model agrees with the given labels, and how often with the true ones."""

    dirty_accuracy: Interval
    true_accuracy: Interval | None = None
    dirty_score: Verdict | None = None


class Baseline(Accuracy):
    """The accuracy of always guessing the commonest given label."""

    label: str


class Comparison(Record):
    """Two models against each other on the checked rows."""

    better: str
    worse: str
    wins: int  # rows that the better one alone has right
    losses: int
    p_value: float  # McNemar's exact one, with Holm's correction
    p_value_at_worst: float | None = None  # if the better one lost every skipped row that it could

    @property
    def is_clear(self) -> bool:
        """Whether the difference is beyond chance, whatever the skipped rows hold."""
        return (self.p_value_at_worst or self.p_value) < _SIGNIFICANT


class Check(Record):
    """How much of the random sample has been checked."""

    filled: int
    skipped: int  # open rows before the last filled one
    more_to_halve: int  # the interval of the true accuracy, once the skipped rows are filled


class AfterFixes(Record):
    """The labels with a person's fixes, and the models that were trained on them."""

    changed: int
    contradicted: int = 0  # fixes, by checked rows
    withheld: bool | None = None  # whether a stored `label_error_rate` was taken out as unsafe
    models: dict[str, Accuracy]
    label_error_rate: Interval | None = None
    comparisons: dict[str, Comparison] | None = None  # for each model, of "before" and "after"


class LabelPair(Record):
    """How many checked rows have this given label and this true one."""

    given: str
    true: str
    rows: int


class ClassFigures(Record):
    """How well a model does on one class, by the checked rows."""

    label: str
    rows: int  # that truly are of the class
    predicted: int  # rows that the model takes for it
    found: int  # rows that are both
    precision: Interval | None = None
    recall: Interval | None = None
    p_value: float  # that its recall is below the model's accuracy, with Holm's correction

    @property
    def is_weak(self) -> bool:
        """Whether the recall is below the model's accuracy beyond chance."""
        return self.p_value < _SIGNIFICANT


class Source(Record):
    """One of several sources of labels."""

    name: str
    coverage: float  # the share of all rows that it labels
    checked: int = 0  # rows of the sample on which it is judged
    true_accuracy: Interval | None = None  # on the rows that it labels
    may_be_best: bool | None = None  # whether the sample fails to put it behind the first source
    # Its votes may be copies of the answers, or the answers copies of its votes.
    follows_answers: Literal["since the draw", "always"] | None = None


class Instance(Record):
    """One case of a sign of trouble, such as one signature, with an example."""

    what: str
    rows: int
    row: int  # of the example
    text: str


class Sign(Record):
    """A kind of trouble that shows without true labels, and its commonest cases."""

    name: str
    rows: int
    instances: tuple[Instance, ...]


class Figures(Accuracy):
    """The contents of `audit.json`. The accuracies at its top level are the first model's."""

    rows: int  # that have a label
    unlabelled: int | None = None  # further rows, for which the true accuracies stand too
    models: dict[str, Accuracy]  # any columns of predictions come first
    prediction_columns: tuple[str, ...] = ()  # the names in `models` that are columns of the file
    baseline: Baseline | None = None
    signs: tuple[Sign, ...]
    label_error_rate: Interval | None = None
    check: Check | None = None
    agreement: Agreement | None = None
    comparisons: tuple[Comparison, ...] = ()
    label_pairs: tuple[LabelPair, ...] = ()
    classes: dict[str, tuple[ClassFigures, ...]] = Field(default={})  # by model
    classes_not_checked: int | None = None  # given classes that no checked row truly has
    after_fixes: AfterFixes | None = None
    sources: tuple[Source, ...] | None = None  # by the low end of their true accuracy

    @property
    def subject(self) -> str:
        """The first name in `models`, which the report leads with."""
        return next(iter(self.models))


class Suspect(Record):
    """A row whose label the other rows speak against."""

    row: int
    text: str
    label: str
    suggested_label: str


class Audit(Record):
    """All that an audit's report shows. Its plan keeps this as its `details`."""

    file: str
    seed: int
    sample: int
    figures: Figures
    suspects: tuple[Suspect, ...]  # the first few
    review_files: dict[str, ReviewFile]  # by the file's usual name
