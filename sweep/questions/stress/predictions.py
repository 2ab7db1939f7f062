"""The predictions of all cells, side by side."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from sweep.store.copies import first_copies
from sweep.store.plans import Cell, Plan
from sweep.store.store import Store

NO_LABEL = -1

Numbers = NDArray[np.int32]


@dataclass(frozen=True)
class Predictions:
    """Classes are given by their place in `names`. Each array has a value for each row."""

    names: list[str]
    labels: Numbers
    untouched: Numbers  # the predictions at level 0
    of_cell: dict[str, Numbers]  # by the cell's key
    copies: Numbers  # the copies of one text share a number

    @classmethod
    def read(cls, plan: Plan, store: Store) -> "Predictions":
        numbers: dict[str, int] = {}

        def column(cell: Cell, name: str) -> Numbers:
            values = store.predictions(cell.score_keys, [name])[name]
            names = values.unique().drop_null()
            own = [numbers.setdefault(each, len(numbers)) for each in names.to_pylist()]
            places = pc.index_in(values, names).fill_null(len(own)).to_numpy()
            return np.array([*own, NO_LABEL], np.int32)[places]

        cells = {cell.key: cell for cell in plan.cells}
        first = next(cell for cell in plan.cells if not cell.level)
        labels = column(first, "label")
        of_cell = {key: column(cell, "predicted") for key, cell in cells.items()}
        copies = first_copies(store.documents(plan.corpora[first.dataset].test.key)["text"])
        return cls(list(numbers), labels, of_cell[first.key], of_cell, copies)

    @property
    def labelled(self) -> NDArray[np.bool_]:
        return np.asarray(self.labels != NO_LABEL)

    @property
    def judged_copies(self) -> Numbers:
        """`copies` for the labelled rows or, if there is none, for all."""
        return self.copies[self.labelled] if self.labelled.any() else self.copies

    def of(self, cells: list[Cell]) -> Numbers:
        """Give a matrix with a line for each cell."""
        return np.stack([self.of_cell[cell.key] for cell in cells])

    def changed(self, cells: list[Cell]) -> NDArray[np.float64]:
        """For each row, the share of these cells whose prediction differs from that at level 0."""
        return np.asarray((self.of(cells) != self.untouched).mean(0))

    def right(self, cells: list[Cell]) -> NDArray[np.float64]:
        """For each labelled row, the share of these cells that predict its label."""
        return np.asarray((self.of(cells) == self.labels).mean(0)[self.labelled])

    @property
    def right_untouched(self) -> NDArray[np.bool_]:
        return np.asarray((self.untouched == self.labels)[self.labelled])

    def harm(self, cells: list[Cell]) -> NDArray[np.float64]:
        """Each labelled row's loss of accuracy or, if there is none, each row's `changed`."""
        if self.labelled.any():
            return self.right_untouched - self.right(cells)
        return self.changed(cells)
