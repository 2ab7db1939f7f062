"""Label noise at random, whose level is the share of labels made wrong."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from noise.buffers import Offsets, with_columns
from noise.context import Context
from noise.draws import Draws
from noise.operation import ORIGINAL_LABEL, Noised, Operation, Rate

_NEAREST = (4, 2, 1)  # the weights of the nearest classes, in their order


class Relabel(Operation):
    """A kind that gives some rows a wrong label.

    It starts from the label before any noise, so that no step of a recipe undoes another.
    """

    changes = "labels"

    @abstractmethod
    def errors(
        self, table: pa.Table, classes: Offsets, level: float, draws: Draws, context: Context
    ) -> tuple[NDArray[np.bool_], Offsets]:
        """Which rows are hit, and for every row a class other than its own."""

    def apply(self, table: pa.Table, level: float, draws: Draws, context: Context) -> Noised:
        self.check(list(map(str, context.classes.to_pylist())))
        classes = context.class_numbers(table[ORIGINAL_LABEL])
        hit, others = self.errors(table, np.maximum(classes, 0), level, draws, context)
        hit &= classes >= 0
        wrong = context.classes.take(others).cast(table["label"].type)
        relabelled = with_columns(table, label=pc.if_else(hit, wrong, table["label"]))
        return Noised(relabelled, {self.rate: Rate(int(hit.sum()), len(table))})


@dataclass(frozen=True)
class Flip(Relabel):
    """Each label, with probability p, becomes another class, drawn evenly."""

    kind = "flip"
    version = 1
    rate = "mislabelled"

    def errors(
        self, table: pa.Table, classes: Offsets, level: float, draws: Draws, context: Context
    ) -> tuple[NDArray[np.bool_], Offsets]:
        ids = table["id"].to_numpy()
        return draws.uniform(ids) < level, other_classes(ids, classes, draws, context)


@dataclass(frozen=True)
class Confusable(Relabel):
    """Each label, with probability p, becomes one of the three classes nearest in content."""

    matrix: dict[str, dict[str, float]] | None = None  # for a class, the weights of wrong ones

    kind = "confusable"
    version = 1
    rate = "confused"
    uses_content = True

    def __post_init__(self) -> None:
        for name, row in (self.matrix or {}).items():
            if min(row.values(), default=0) < 0 or not any(row[x] for x in row if x != name):
                raise ValueError(
                    f'matrix: "{name}" needs a weight above 0 for another class, and none below 0'
                )

    def check(self, classes: list[str]) -> None:
        super().check(classes)
        mentioned = {each for name, row in (self.matrix or {}).items() for each in (name, *row)}
        if unknown := sorted(map(str, mentioned - set(classes))):
            raise ValueError(f'matrix names "{unknown[0]}", which is not among the classes')

    def errors(
        self, table: pa.Table, classes: Offsets, level: float, draws: Draws, context: Context
    ) -> tuple[NDArray[np.bool_], Offsets]:
        ids = table["id"].to_numpy()
        chances, others = draws.branch("label").uniform(ids), np.empty(len(ids), np.int64)
        number_of = {str(name): n for n, name in enumerate(context.classes.to_pylist())}
        given = {
            number_of[name]: {number_of[x]: row[x] for x in sorted(row) if x != name}
            for name, row in (self.matrix or {}).items()
        }
        for own in np.unique(classes).tolist():
            weights, rows = given.get(own) or _nearest(own, context), classes == own
            bounds = np.cumsum(list(weights.values()))
            chosen = np.searchsorted(bounds, chances[rows] * bounds[-1], side="right")
            others[rows] = np.array(list(weights))[chosen]
        return draws.uniform(ids) < level, others


def other_classes(ids: Offsets, classes: Offsets, draws: Draws, context: Context) -> Offsets:
    """For each row, draw one of the classes other than its own, each as likely."""
    count = len(context.classes)
    return (classes + 1 + (draws.branch("label").uniform(ids) * (count - 1)).astype(int)) % count


def _nearest(own: int, context: Context) -> dict[int, float]:
    """Give the classes whose words are most like this class's, with their weights."""
    assert context.content
    profiles = context.content.profiles
    ranked = np.argsort(-(profiles[:, own] @ profiles).round(9), kind="stable")
    return dict(zip(ranked[ranked != own].tolist(), _NEAREST, strict=False))
