"""A study's cells as the store records them. A change here is a change of format."""

from typing import Any

from pydantic import Field

from sweep.store.records import Corpus, Record
from sweep.wording import method_name


class Coordinates(Record):
    """A cell's place in the grid. Each field is an axis.

    Titles, the columns of `results.csv`, MLflow's params and the grouping of the report all follow
    from these fields. An axis that is added later defaults to None, which is left out of all four,
    so that the cells of earlier studies stay as they were.
    """

    dataset: str
    model: str
    remedy: str | None = None
    noise: str
    level: float
    seed: int

    @property
    def axes(self) -> dict[str, Any]:
        """The value on each axis, by the axis's name."""
        return self.model_dump(include=set(AXES), exclude_none=True)

    @property
    def curve(self) -> tuple[str, ...]:
        """The names that this cell shares with those that differ only in level and seed."""
        return tuple(str(value) for axis, value in self.axes.items() if axis in CURVE_AXES)

    @property
    def method(self) -> str:
        """The name under which the report compares this cell's way of training with the others."""
        return method_name(*(value for axis, value in self.axes.items() if axis in METHOD_AXES))

    @property
    def title(self) -> str:
        return f"{' · '.join(self.curve)} {self.level:g} · seed {self.seed}"


AXES = tuple(Coordinates.model_fields)
CURVE_AXES = tuple(axis for axis in AXES if axis not in ("level", "seed"))
METHOD_AXES = tuple(axis for axis in CURVE_AXES if axis not in ("dataset", "noise"))


class Evaluation(Record):
    """One way of scoring a cell, such as `clean`, and the keys of its scores."""

    name: str
    test_level: float | None  # for `noisy` only
    test_set: str | None  # None for cross-validation
    scores: tuple[str, ...]  # one for a test set, or one for each fold
    outdated: str | None = None  # why those scores are wrong, if a fix has shown that they are


class Cell(Coordinates):
    """A place in the grid, with the keys under which the store keeps its results."""

    key: str  # the same for cells that train the same classifier, as all kinds do at level 0
    model_version: int | None = None  # the first release did not record it
    train_set: str
    positive: str | None = None  # the class that has an F1 of its own
    parameters: dict[str, Any]
    evaluations: tuple[Evaluation, ...]

    @property
    def score_keys(self) -> list[str]:
        return [key for evaluation in self.evaluations for key in evaluation.scores]


class StressTest(Record):
    """What the report of `stress` needs besides its cells."""

    model: str
    file: str
    version: str  # the hash of the model's files or its commit, if it has either
    seen: int | None  # how many of the file's texts the model was trained on, if it can tell
    max_drop: float | None  # in points
    noise_warnings: tuple[str, ...] = ()  # where a noise is milder than its pairs


class Plan(Record):
    """A resolved study and the keys of its results, so that a report needs no data file."""

    name: str
    study: str  # YAML
    corpora: dict[str, Corpus]
    # The key of each dataset's spell-checked training set.
    spell_checked: dict[str, str] = Field(default={}, alias="checked")
    cells: tuple[Cell, ...]
    audit: str | None = None  # the key of its findings, if it is an audit
    stress: StressTest | None = None
    started: float
