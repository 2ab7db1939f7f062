"""A study's cells as the store records them. A change here is a change of format."""

from typing import Any, Self

from sweep.store.records import Corpus, Record
from sweep.wording import method_name


class Coordinates(Record):
    """A cell's place in the grid. Each field is an axis.

    Titles, the columns of `results.csv`, MLflow's params and the grouping of the report all follow
    from these fields. An axis that a study does not have is None, and is left out of all four.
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
    versions: dict[str, int]  # of its model, its remedy and each operation of its noise, by kind
    train_set: str
    positive: str | None = None  # the class that has an F1 of its own
    parameters: dict[str, Any]
    evaluations: tuple[Evaluation, ...]

    @property
    def score_keys(self) -> list[str]:
        return [key for evaluation in self.evaluations for key in evaluation.scores]


class Plan(Record):
    """A resolved study and the keys of its results, so that a report needs no data file."""

    name: str
    study: str  # YAML
    corpora: dict[str, Corpus]
    spell_checked: dict[str, str] = {}  # the key of each dataset's spell-checked training set
    cells: tuple[Cell, ...]
    started: float
    question: str = "run"  # its folder under `sweep/questions`
    details: dict[str, Any] = {}  # what that question's report needs besides the cells

    def answering(self, question: str, details: Record) -> Self:
        """Give this plan as that of a question, which keeps its own record in `details`."""
        update = {"question": question, "details": details.model_dump(mode="json")}
        return self.model_copy(update=update)
