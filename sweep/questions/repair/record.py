"""What a repair found. The store keeps it, and `repair.json` is its `RepairFigures`."""

from pydantic import Field

from sweep.checking.estimates import Agreement
from sweep.checking.review_files import ReviewFile
from sweep.stats.intervals import Interval
from sweep.store.records import Record
from sweep.wording import method_name


class Method(Record):
    """A model, and the remedy that is applied before it is trained."""

    model: str
    remedy: str

    @property
    def name(self) -> str:
        return method_name(self.model, self.remedy)


class Outcome(Method):
    """A method's true accuracy beside the baseline's. All are None with no checked rows."""

    before: Interval | None = None
    after: Interval | None = None
    gain: Interval | None = None

    @property
    def is_proven(self) -> bool:
        """Whether a gain may be claimed."""
        return bool(self.gain and self.gain.low > 0)


class CurvePoint(Record):
    """The true accuracy of a method, if it learns from so many checked rows."""

    checked: int
    accuracy: Interval
    extrapolated: bool = False
    # Of an extrapolated point, over the rows that are checked now. It has no interval, since most
    # of its error comes from the assumed shape of the curve.
    gain: float | None = None


class ClassRows(Record):
    """A class's training rows before and after the repair."""

    label: str
    before: int
    after: int  # of a weight above 0
    checked: int  # of the rows that were given this label

    @property
    def lost_half(self) -> bool:
        return 0 < self.before >= 2 * self.after


class Basis(Record):
    """How many answers a model was chosen and trained by."""

    checked: int
    fixes: int


class RepairFigures(Outcome):
    """The contents of `repair.json`. Its top level is about the saved model."""

    baseline: str  # the model of `before`
    remedies: dict[str, Outcome] = Field(default={})  # each one that was tried with `model`
    other_models: dict[str, dict[str, Outcome]] = Field(default={})  # by model, then by remedy
    rows: int
    checked: int  # answers in the random sample
    skipped: int
    different_texts: int | None = None  # in the sample, if so few that they widen the intervals
    fixes: int  # answers for other rows
    agreement: Agreement | None = None
    # If this run had too few answers to repair, how many the folder's model, which stays, rests on.
    kept_model: Basis | None = None
    reasons: dict[str, int]  # how many rows of `repaired.csv` have each
    label_error_rate: Interval | None = None  # of the given labels
    classes: tuple[ClassRows, ...]
    curve: tuple[CurvePoint, ...] = ()
    curve_of: Method | None = None  # the saved method if it learns from answers, or else relabel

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
