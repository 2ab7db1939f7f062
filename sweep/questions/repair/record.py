"""What a repair found. The store keeps it, and `repair.json` is its `RepairFigures`."""

from pydantic import Field

from sweep.checking.estimates import Agreement
from sweep.checking.review_files import ReviewFile
from sweep.models.calibration import Fall, Route
from sweep.stats.intervals import Interval
from sweep.store.records import Record
from sweep.wording import method_name

FEWEST_TO_TELL = 5
"""With fewer rows of a class, the sample says nothing of that class."""


class Method(Record):
    """A model, and the remedy that is applied before it is trained."""

    model: str
    remedy: str
    without_trusted: bool = False  # whether the remedy leaves out the user's trusted rows

    @property
    def variant(self) -> str:
        return self.remedy + " without trusted rows" * self.without_trusted

    @property
    def name(self) -> str:
        return method_name(self.model, self.variant)


class Change(Record):
    """A true score of the baseline and of another method, and their difference."""

    before: Interval
    after: Interval
    gain: Interval


class Outcome(Method):
    """A method's true accuracy beside the baseline's. All are None with no checked rows."""

    before: Interval | None = None
    after: Interval | None = None
    gain: Interval | None = None
    macro_f1: Change | None = None

    @property
    def is_proven(self) -> bool:
        """Whether a gain in accuracy may be claimed."""
        return bool(self.gain and self.gain.low > 0)

    @property
    def scores(self) -> dict[str, Change]:
        """Accuracy and macro-F1 by those names, as far as they were measured."""
        if not (self.before and self.after and self.gain):
            return {}
        accuracy = Change(before=self.before, after=self.after, gain=self.gain)
        return {"accuracy": accuracy} | ({"macro-F1": self.macro_f1} if self.macro_f1 else {})


class CurvePoint(Record):
    """The true accuracy of a method, if it learns from so many checked rows."""

    checked: int
    accuracy: Interval


class ClassScores(Record):
    """What the sample says of one class, under the baseline and under the saved model."""

    in_sample: int = 0  # rows that truly are of this class
    recall: Change | None = None
    precision_before: Interval | None = None  # None if no row of the sample was put in this class
    precision_after: Interval | None = None
    falls: bool = False  # whether its recall clearly falls, and its F1 with it


class ClassRows(ClassScores):
    """A class's training rows before and after the repair, and its scores."""

    label: str
    before: int
    after: int  # of a weight above 0
    checked: int  # of the rows that were given this label


class NewLabels(Record):
    """The rows that the remedy gave a new label, and the share of those labels that is right."""

    rows: int
    in_sample: int = 0  # the rows that it would have treated so, but for their answers
    right: Interval | None = None
    were_right: Interval | None = None  # with their given labels
    are_better: bool = False  # whether the sample proves that


class RoutedShare(Record):
    """The precision on the sample, if this share of the texts is routed."""

    share: float
    precision: Interval


class Routing(Record):
    """What the saved model can promise if it holds back its least sure labels."""

    promises: tuple[Route, ...]
    curve: tuple[RoutedShare, ...]


class Basis(Record):
    """How many answers a model was chosen and trained by."""

    checked: int
    fixes: int


class RepairFigures(Outcome):
    """The contents of `repair.json`. Its top level is about the saved model."""

    baseline: str  # the model of `before`
    metric: str = "accuracy"  # which the repair aimed at
    outdated: str | None = None  # why the intervals are not to be trusted, and are not shown
    remedies: dict[str, Outcome] = Field(default={})  # each one that was tried with `model`
    other_models: dict[str, dict[str, Outcome]] = Field(default={})  # by model, then by remedy
    rows: int
    checked: int  # answers in the random sample
    skipped: int
    no_class: int = 0  # of the sample's answers, those that say "none of these"
    trusted_in_sample: int = 0
    trusted_wrongly: int = 0  # of those rows, by the sample's answers
    different_texts: int | None = None  # in the sample, if so few that they widen the intervals
    fixes: int  # answers for other rows
    agreement: Agreement | None = None
    # If this run had too few answers to repair, how many the folder's model, which stays, rests on.
    kept_model: Basis | None = None
    reasons: dict[str, int]  # how many rows of `repaired.csv` have each
    label_error_rate: Interval | None = None  # of the given labels
    relabelled: NewLabels | None = None
    labelled: NewLabels | None = None  # of the rows that had no label
    routing: Routing | None = None
    earlier_model: Fall | None = None  # what the saved model loses beside `earlier-model`
    classes: tuple[ClassRows, ...]
    curve: tuple[CurvePoint, ...] = ()
    curve_of: Method | None = None  # the saved method if it learns from answers, or else relabel

    @property
    def changes(self) -> dict[str, Change]:
        """`scores`, with the one that the repair aimed at first."""
        return dict(reversed(self.scores.items())) if self.metric == "macro_f1" else self.scores

    @property
    def is_baseline(self) -> bool:
        return (self.model, self.remedy) == (self.baseline, "none")

    @property
    def is_shown(self) -> bool:
        """Whether the figures are right, and are those of the folder's model."""
        return not (self.kept_model or self.outdated)

    @property
    def outcomes(self) -> list[Outcome]:
        """Every method that was scored."""
        return [x for each in (self.remedies, *self.other_models.values()) for x in each.values()]


class Repair(Record):
    """All that a repair's report shows. Its plan keeps this as its `details`."""

    file: str
    seed: int
    sample: int
    figures: RepairFigures
    review_files: dict[str, ReviewFile]  # by the file's usual name
