"""What the store holds as JSON, beside `plans.py`.

A change here is a change of format: see docs/store.md.
"""

import socket
import time
from typing import Literal

import psutil
from pydantic import BaseModel, ConfigDict

_SECONDS_OF_SILENCE = 120  # after which a command counts as dead

Split = Literal["published", "stratified", "file", "date", "group", "none"]
"""With "none", all rows are training rows, and the copies of a text share a `source_id`."""


class Record(BaseModel):
    """A frozen value that is stored as JSON."""

    model_config = ConfigDict(frozen=True)


class Identity(Record):
    """`store.json`: the store's format, and an id that tells it from other stores."""

    format: int
    id: str


class Part(Record):
    """A corpus's training, test or filler rows, before noise."""

    key: str
    documents: int
    megabytes: float
    letters: str | None = None  # the alphabet that noise writes; None for English and Russian


class Corpus(Record):
    """A dataset as it was read and split."""

    train: Part
    test: Part
    filler: Part | None
    classes: tuple[str, ...]  # of the training rows, sorted
    next_id: int
    split: Split
    notes: tuple[str, ...]  # what was chosen, and what was left out
    text_columns: tuple[str, ...] = ("text",)
    reader: int | None = None  # the version that read and split a study's dataset
    # Where true labels are given: how many training rows have one, and which share of those is
    # labelled wrongly.
    known_true_labels: int | None = None
    wrong_labels: float | None = None
    # These count copies, as `copies.py` finds them. They are None for a corpus that is not split.
    seen_test_rows: int | None = None  # whose text is also in the training set
    repeated_train_rows: int | None = None  # whose text an earlier training row has
    repeated_test_rows: int | None = None  # whose text an earlier test row has
    near_copies: int = 0  # rows that differ from their first copy by more than case and spacing

    @property
    def lacks_true_labels(self) -> bool:
        """Whether true labels are given, but some training rows have none."""
        return self.known_true_labels not in (None, self.train.documents)


class Example(Record):
    """One row before and after noise."""

    id: int
    replica: bool
    before: str
    after: str
    label: str | None
    true_label: str | None


class DocumentSet(Record):
    """A set of rows in the store, and what noise did to it."""

    shards: int
    documents: int
    rates: dict[str, float] = {}  # as measured
    class_rates: dict[str, dict[str, float]] = {}  # operation, then class: the rate asked of it
    examples: tuple[Example, ...] = ()


class Vectors(Record):
    """The shape of a matrix of word vectors."""

    words: int
    dim: int
    ngrams: tuple[int, int] = (0, 0)  # their least and greatest length, if it has subwords


class StoredScore(Record):
    """The summary of one classifier's predictions on a test set or a fold."""

    confusion: tuple[tuple[str, str, int], ...]  # label, prediction, count
    right_before_noise: int | None = None  # predictions that equal the row's `true_label`
    trained_on: int
    losses: tuple[float, ...]
    seconds: float  # of the fit and this scoring
    device: str
    warning: str
    versions: dict[str, str]
    finished: float  # Unix time
    fit: str | None = None  # the key in its saved model's name, if its cell has another by now


class ModelCard(Record):
    """A saved model's classes, and its steps from a user's columns to a text, in their order."""

    classes: tuple[str, ...]
    text_columns: tuple[str, ...]
    remove: str | None
    spellcheck: str | None = None  # the language
    spellcheck_again: str | None = None  # if the dataset and the remedy both do it


class Failure(Record):
    """Why a cell failed the last time that it was tried."""

    cause: str
    traceback: str


class Activity(Record):
    """What a command that is running has last said of itself."""

    folder: str
    host: str
    process: int
    written: float  # Unix time
    stage: str
    seconds_left: float | None  # in that stage
    running: int  # trials
    titles: tuple[str, ...]  # of the first few

    @property
    def is_alive(self) -> bool:
        """A command that was killed leaves its record behind, and a suspended one is silent."""
        if self.host != socket.gethostname():
            return time.time() - self.written < _SECONDS_OF_SILENCE
        try:
            process = psutil.Process(self.process)
            is_the_same = process.create_time() < self.written + 2  # ids are used again
            return bool(is_the_same and process.status() != psutil.STATUS_ZOMBIE)
        except psutil.Error:
            return False
