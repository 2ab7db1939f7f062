"""Label noise that falls on some classes and spares the others."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from noise.buffers import with_columns
from noise.context import Context
from noise.draws import Draws
from noise.kinds.flip import other_classes
from noise.operation import ORIGINAL_LABEL, Noised, Operation, Rate


class _OnSomeClasses(Operation):
    def asked_rates(self, level: float) -> dict[str, float]:
        return {self.rate: level**2}

    def class_rates(self, level: float, draws: Draws, context: Context) -> dict[str, float]:
        rates = _rates(level, draws, len(context.classes))
        names = map(str, context.classes.to_pylist())
        return {name: float(rate) for name, rate in zip(names, rates, strict=True) if rate}

    def _relabel(
        self, table: pa.Table, labels: pa.ChunkedArray, level: float, draws: Draws, context: Context
    ) -> tuple[NDArray[np.bool_], pa.Array]:
        """Which rows are hit, and for every row a class other than the one in `labels`."""
        self.check(context.classes.to_pylist())
        ids, classes = table["id"].to_numpy(), context.class_numbers(labels)
        rates = _rates(level, draws, len(context.classes))
        others = context.classes.take(other_classes(ids, classes, draws, context))
        hit = (classes >= 0) & (draws.uniform(ids) < rates[classes])
        return hit, others.cast(labels.type)


@dataclass(frozen=True)
class FlipClasses(_OnSomeClasses):
    """In p of the classes, each label, with probability p, becomes another class."""

    kind = "flip-classes"
    version = 1
    changes = "labels"
    rate = "flipped"

    def apply(self, table: pa.Table, level: float, draws: Draws, context: Context) -> Noised:
        hit, others = self._relabel(table, table["label"], level, draws, context)
        flipped = with_columns(table, label=pc.if_else(hit, others, table["label"]))
        return Noised(flipped, {self.rate: Rate(int(hit.sum()), len(table))})


@dataclass(frozen=True)
class Duplicates(_OnSomeClasses):
    """In p of the classes, each document, with probability p, is copied under a wrong class."""

    kind = "duplicates"
    version = 1
    changes = "rows"
    rate = "replicated"

    def apply(self, table: pa.Table, level: float, draws: Draws, context: Context) -> Noised:
        # Where a row's true label is not known, its label before any noise stands in.
        right = pc.coalesce(table["true_label"], table[ORIGINAL_LABEL])
        hit, others = self._relabel(table, right, level, draws, context)
        new_ids = pc.add_checked(table["id"], context.next_id)
        replicas = with_columns(table, id=new_ids, label=others).filter(hit)
        rates = {self.rate: Rate(len(replicas), len(table))}
        return Noised(pa.concat_tables([table, replicas.cast(table.schema)]), rates)


def _rates(level: float, draws: Draws, classes: int) -> NDArray[np.float64]:
    """The level for the first ⌊pK⌋ classes of a seeded order, and a part of it for the next.

    The part keeps the mean rate at p² for any number of classes.
    """
    return level * np.clip(level * classes - draws.branch("classes").ranks(classes), 0, 1)
