"""A study's cells as the store records them. A change here is a change of format."""

from typing import Any, Self

from sweep.store.records import Corpus, Record
from sweep.wording import Setting, corpus_name, method_name, variant_name

AXES = ("dataset", "model", "remedy", "noise", "level", "seed")
CURVE_AXES = AXES[:4]


class Coordinates(Record):
    """A cell's place in the grid.

    Titles, the columns of `results.csv` and MLflow's params all follow from it. A study without
    remedies has None for that axis, which is then left out of all three.
    """

    dataset: str
    model: str
    remedy: str | None = None
    noise: str
    level: float
    seed: int
    settings: dict[str, Setting] = {}  # the axes that `grid_search` adds, such as `model.c`

    @property
    def axes(self) -> dict[str, Any]:
        """The value on each axis, by the axis's name."""
        return self.model_dump(include=set(AXES), exclude_none=True) | self.settings

    def variant(self, axis: str) -> str:
        """Name the dataset, model, remedy or noise with its settings, as in "svm (c=0.1)"."""
        return variant_name(getattr(self, axis) or "none", axis, self.settings)

    @property
    def corpus_name(self) -> str:
        """Under which `Plan.corpora` has this cell's corpus."""
        return corpus_name(self.dataset, self.settings)

    @property
    def curve(self) -> tuple[str, ...]:
        """The names that this cell shares with those that differ only in level and seed."""
        return tuple(self.variant(axis) for axis in CURVE_AXES if getattr(self, axis))

    @property
    def method(self) -> str:
        """The name under which the report compares this cell's way of training with the others."""
        return method_name(self.variant("model"), self.variant("remedy"))

    @property
    def title(self) -> str:
        return f"{' · '.join(self.curve)} {self.level:g} · seed {self.seed}"


class Evaluation(Record):
    """One way of scoring a cell, such as `clean`, and the keys of its scores."""

    name: str
    test_level: float | None  # for `noisy` only
    test_noise: str | None = None  # for `noisy`, if that is not the training rows' noise
    test_set: str | None  # None for cross-validation
    scores: tuple[str, ...]  # one for a test set, or one for each fold
    outdated: str | None = None  # why those scores are wrong, if a fix has shown that they are


class Cell(Coordinates):
    """A place in the grid, with the keys under which the store keeps its results."""

    key: str  # the same for cells that train the same classifier, as all kinds do at level 0
    versions: dict[str, int]  # of its model, its remedy and each operation of its noise, by kind
    train_set: str
    train_size: int | None = None  # the rows before noise, if they are a subsample
    has_fixed_noise: bool = False  # a part of its recipe adds noise even at level 0
    positive: str | None = None  # the class that has an F1 of its own
    parameters: dict[str, Any]
    evaluations: tuple[Evaluation, ...]

    @property
    def has_own_rows(self) -> bool:
        """Whether it trains on other rows than the corpus has: noised ones, or a subsample."""
        return bool(self.level or self.has_fixed_noise or self.train_size)

    @property
    def score_keys(self) -> list[str]:
        return [key for evaluation in self.evaluations for key in evaluation.scores]


class Plan(Record):
    """A resolved study and the keys of its results, so that a report needs no data file."""

    name: str
    study: str  # YAML
    corpora: dict[str, Corpus]  # by `Coordinates.corpus_name`
    spell_checked: dict[str, str] = {}  # the key of each dataset's spell-checked training set
    cells: tuple[Cell, ...]
    uses: tuple[str, ...]  # the keys of the sets, vectors and models that the cells' work reads
    started: float
    question: str = "run"  # its folder under `sweep/questions`
    details: dict[str, Any] = {}  # what that question's report needs besides the cells

    def answering(self, question: str, details: Record) -> Self:
        """Give this plan as that of a question, which keeps its own record in `details`."""
        update = {"question": question, "details": details.model_dump(mode="json")}
        return self.model_copy(update=update)


class Holdings(Record):
    """The plans that one output folder has run on this store, by their keys."""

    plans: dict[str, str] = {}  # the latest of each question
    earlier: tuple[str, ...] = ()  # those that they have replaced
    begun: Plan | None = None  # of a command that has no findings yet, as an audit under way
