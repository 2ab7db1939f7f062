"""What each noise does to the predictions: of the whole file, of each class and of one text."""

from collections import Counter
from dataclasses import dataclass
from statistics import fmean

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from noise.steps import CHANGED_CHARACTERS, share_made
from sweep.results.cells import CellResult
from sweep.stats.intervals import Interval, paired, share_of
from sweep.store.copies import first_copies
from sweep.store.plans import Cell, Plan
from sweep.store.store import Store
from sweep.study.entries import NoiseEntry

NO_LABEL = -1

Numbers = NDArray[np.int32]
_NOT_OF_A_KIND = ("changed_texts", "wrong_labels", CHANGED_CHARACTERS)
_SHOWN = 10
_MOST_CHARACTERS = 1000  # a larger edit is not small, and would be slow to measure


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
        rows = store.documents(plan.corpora[first.dataset].test.key)
        copies = first_copies(rows["text"], rows["label"].to_pandas()).astype(np.int32)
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

    @property
    def truth(self) -> Numbers:
        """What the judged rows are held to: their labels or, if there is none, `untouched`."""
        return self.labels[self.labelled] if self.labelled.any() else self.untouched

    def harm(self, cells: list[Cell]) -> NDArray[np.float64]:
        """Each labelled row's loss of accuracy or, if there is none, each row's `changed`."""
        if self.labelled.any():
            return self.right_untouched - self.right(cells)
        return self.changed(cells)


@dataclass(frozen=True)
class Damage:
    """What one noise does at one level. All shares are means over the seeds."""

    noise: str
    level: float
    rates: dict[str, float]  # as measured, such as the share of characters that were deleted
    texts_changed: float
    characters_changed: float | None  # the one rate that kinds share. Own noise does not count it
    made: float | None  # the share of the promised noise that was made, if the kind promises a rate
    changed: Interval  # the predictions that differ from those on the untouched text
    accuracy: Interval | None  # None without labels, as is the next
    loss: Interval | None  # of accuracy against level 0, paired by row

    @classmethod
    def of(cls, entry: NoiseEntry, results: list[CellResult], predictions: Predictions) -> "Damage":
        cells, has_labels = [each.cell for each in results], predictions.labelled.any()
        measured = [each.train_set.rates for each in results if each.train_set] or [{}]
        rates = {name: fmean(each[name] for each in measured) for name in measured[0]}
        made = None if rates.get("changed_texts") else 0.0
        if not entry.reads_files:  # which a report must do without
            made = share_made(entry.build().steps(cells[0].level), rates)
        return cls(
            noise=cells[0].noise,
            level=cells[0].level,
            rates={name: rate for name, rate in rates.items() if name not in _NOT_OF_A_KIND},
            texts_changed=rates.get("changed_texts", 0),
            characters_changed=rates.get(CHANGED_CHARACTERS),
            made=made,
            changed=share_of(predictions.changed(cells), predictions.copies),
            accuracy=share_of(predictions.right(cells), predictions.judged_copies)
            if has_labels
            else None,
            loss=paired(predictions.harm(cells), predictions.judged_copies) if has_labels else None,
        )

    @property
    def drop(self) -> Interval:
        """What noises are ranked by, and what `--max-drop` limits."""
        return self.loss or self.changed


@dataclass(frozen=True)
class ClassDamage:
    """What a noise does to the rows of one label or, without labels, of one level-0 prediction."""

    name: str
    rows: int
    before: float  # the share of these rows that are predicted as this class
    after: float
    drop: Interval
    becomes: str | None  # the commonest new prediction for the rows that are lost


def class_damages(cells: list[Cell], predictions: Predictions) -> tuple[ClassDamage, ...]:
    """Give the classes in the order of their drop."""
    has_labels, noised = predictions.labelled.any(), predictions.of(cells)
    groups = predictions.labels if has_labels else predictions.untouched
    found = []
    for number in np.unique(groups[groups != NO_LABEL]):
        own, copies = noised[:, groups == number], predictions.copies[groups == number]
        before, after = predictions.untouched[groups == number] == number, (own == number).mean(0)
        lost = Counter(own[before & (own != number)].tolist()).most_common(1)
        damage = ClassDamage(
            name=predictions.names[number],
            rows=len(before),
            before=float(before.mean()),
            after=float(after.mean()),
            drop=paired(before - after, copies) if has_labels else share_of(1 - after, copies),
            becomes=predictions.names[lost[0][0]] if lost else None,
        )
        found.append(damage)
    return tuple(sorted(found, key=lambda each: (-each.drop.estimate, each.name)))


@dataclass(frozen=True)
class Edit:
    """A noised text whose prediction differs from that of its original."""

    row: int  # counted from 0
    noise: str
    level: float
    characters: int  # the edit distance
    before: str
    after: str
    label: str | None
    predicted_before: str
    predicted_after: str


def smallest_edits(plan: Plan, predictions: Predictions, store: Store) -> tuple[Edit, ...]:
    """Give one edit for a text. Of equal edits, those that spoil a right prediction come first."""
    originals = store.documents(next(iter(plan.corpora.values())).test.key)["text"]
    names, labels, untouched = predictions.names, predictions.labels, predictions.untouched
    found = []
    for cell in plan.cells:
        noised = predictions.of_cell[cell.key]
        if not len(rows := np.flatnonzero(noised != untouched)):
            continue
        before = originals.take(rows).to_pylist()
        after = store.documents(cell.train_set)["text"].take(rows).to_pylist()
        sizes = cpdist(before, after, scorer=Levenshtein.distance, score_cutoff=_MOST_CHARACTERS)
        lengths = np.array(list(map(len, before)))
        order = np.lexsort((lengths, untouched[rows] != labels[rows], sizes))
        for place in order[(sizes[order] > 0) & (sizes[order] <= _MOST_CHARACTERS)][:_SHOWN]:
            row = int(rows[place])
            edit = Edit(
                row=row,
                noise=cell.noise,
                level=cell.level,
                characters=int(sizes[place]),
                before=before[place],
                after=after[place],
                label=None if labels[row] == NO_LABEL else names[labels[row]],
                predicted_before=names[untouched[row]],
                predicted_after=names[noised[row]],
            )
            found.append(edit)
    found.sort(key=lambda e: (e.characters, e.predicted_before != e.label, len(e.before)))
    of_text: dict[str, Edit] = {}
    for edit in found:
        of_text.setdefault(edit.before, edit)
    return tuple(of_text.values())[:_SHOWN]
