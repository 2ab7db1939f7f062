"""What the store holds as JSON. A change here is a change of format: see docs/store.md."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

Split = Literal["published", "stratified", "file", "date", "group", "none"]
"""With "none", all rows are training rows, and identical texts share a `source_id`."""


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Identity(Record):
    format: int
    id: str


class Part(Record):
    """Some of a corpus's rows, before noise."""

    key: str
    documents: int
    megabytes: float


class Corpus(Record):
    train: Part
    test: Part
    filler: Part | None
    classes: tuple[str, ...]  # of the training rows, sorted
    next_id: int
    split: Split
    notes: tuple[str, ...]  # what was chosen, and what was left out
    text_columns: tuple[str, ...] = ("text",)
    wrong_labels: float | None = None  # the share of the training rows, where true ones are given


class Example(Record):
    id: int
    replica: bool
    before: str
    after: str
    label: str | None
    true_label: str | None


class DocumentSet(Record):
    shards: int
    documents: int
    rates: dict[str, float] = {}  # as measured
    class_rates: dict[str, dict[str, float]] = {}  # operation, then class: the rate asked of it
    examples: tuple[Example, ...] = ()


class Vectors(Record):
    words: int
    dim: int
    ngrams: tuple[int, int] = (0, 0)  # their least and greatest length, if it has subwords


class Score(Record):
    """One classifier's predictions on a test set or a fold."""

    confusion: tuple[tuple[str, str, int], ...]  # label, prediction, count
    right_before_noise: int | None = None  # predictions that equal the row's `true_label`
    trained_on: int
    losses: tuple[float, ...]
    seconds: float  # of the fit and this scoring
    device: str
    warning: str
    versions: dict[str, str]
    finished: float  # Unix time


class Card(Record):
    """What a saved model must know of its dataset."""

    classes: tuple[str, ...]
    text_columns: tuple[str, ...]
    remove: str | None


class Failure(Record):
    cause: str
    traceback: str


class Evaluation(Record):
    name: str
    test_level: float | None  # for `noisy` only
    test_set: str | None  # None for cross-validation
    scores: tuple[str, ...]  # one for a test set, or one for each fold


class Cell(Record):
    dataset: str
    model: str
    noise: str
    level: float
    seed: int
    key: str  # the same for cells that train the same classifier, as all kinds do at level 0
    train_set: str
    positive: str | None = None  # the class that has an F1 of its own
    parameters: dict[str, Any]
    evaluations: tuple[Evaluation, ...]

    @property
    def title(self) -> str:
        return f"{self.dataset} · {self.model} · {self.noise} {self.level:g} · seed {self.seed}"


class Plan(Record):
    """A resolved study and the keys of its results, so that a report needs no data."""

    name: str
    study: str  # YAML
    corpora: dict[str, Corpus]
    checked: dict[str, str] = {}  # the key of a dataset's spell-checked training set
    cells: tuple[Cell, ...]
    audit: str | None = None  # the key of its findings, if it is an audit
    started: float
