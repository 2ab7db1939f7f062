"""What each noise does to the predictions: of the whole file, of each class and of one text."""

from collections import Counter
from dataclasses import astuple, dataclass, replace
from statistics import fmean
from typing import Literal

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from noise.steps import CHANGED_CHARACTERS, share_made
from sweep.results.cells import CellResult
from sweep.stats.intervals import Interval, Z, paired, share_of
from sweep.stats.metrics import weighted_f1
from sweep.store.copies import first_copies
from sweep.store.plans import Cell, Plan
from sweep.store.store import Store
from sweep.study.entries import NoiseEntry

NO_LABEL = -1
FEWEST_ROWS = 10  # of a class that a sentence names, or that counts in full in the mean recall

Aim = Literal["accuracy", "macro_f1"]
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
    metric: Aim = "accuracy"  # of `score`, `harm` and their intervals

    @classmethod
    def read(cls, plan: Plan, store: Store, metric: Aim) -> "Predictions":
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
        return cls(list(numbers), labels, of_cell[first.key], of_cell, copies, metric)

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

    @property
    def truth(self) -> Numbers:
        """What the judged rows are held to: their labels or, if there is none, `untouched`."""
        return self.labels[self.labelled] if self.labelled.any() else self.untouched

    def by_row(self, cells: list[Cell] | None = None) -> NDArray[np.float64]:
        """Give each labelled row's part in these cells' mean score, or in that at level 0."""
        lines = (self.of(cells) if cells else self.untouched[None])[:, self.labelled]
        if self.metric == "accuracy":
            return np.asarray((lines == self.truth).mean(0))
        return np.asarray(np.mean([_macro_f1_by_row(self.truth, x) for x in lines], 0))

    def harm(self, cells: list[Cell]) -> NDArray[np.float64]:
        """Each labelled row's loss of score or, if there is none, each row's `changed`."""
        return self.by_row() - self.by_row(cells) if self.labelled.any() else self.changed(cells)

    @property
    def weights(self) -> NDArray[np.float64]:
        """How much each judged row counts. In macro-F1 all classes weigh the same."""
        if self.metric == "accuracy":
            return np.ones(len(self.truth))
        sizes = np.bincount(self.truth)
        return np.asarray(len(self.truth) / np.count_nonzero(sizes) / sizes[self.truth])

    def gap(self, differences: NDArray[np.float64], z: float = Z) -> Interval:
        """Give the rows' mean. The two texts that `paired` adds are of the rarest class."""
        heaviest = float(self.weights.max())
        scaled = paired(differences / heaviest, self.judged_copies, z)
        return Interval(*np.clip(heaviest * np.array(astuple(scaled)), -1, 1))

    def score(self, metric: Aim, cells: list[Cell] | None = None) -> Interval | None:
        """Give these cells' mean score, or that at level 0. None without labels."""
        if not self.labelled.any():
            return None
        own = replace(self, metric=metric)
        parts = own.by_row(cells)
        if metric == "accuracy":
            return share_of(parts, self.judged_copies)
        around = np.array(astuple(own.gap(parts - parts.mean())))
        # The F1 of a class of n rows is too low on average, by up to 1 / 8n.
        around[2] += np.mean(1 / np.unique(self.truth, return_counts=True)[1]) / 8
        return Interval(*np.clip(parts.mean() + around, 0, 1))

    def loss(self, metric: Aim, cells: list[Cell]) -> Interval | None:
        own = replace(self, metric=metric)
        return own.gap(own.harm(cells)) if self.labelled.any() else None

    def recall_loss(self, cells: list[Cell]) -> Interval:
        """Give the loss in the classes' mean recall, in which a tiny class counts by its rows.

        The error is McNemar's, so a few lost rows prove nothing, however much they weigh.
        """
        weights = 1 / np.bincount(self.truth).clip(FEWEST_ROWS)[self.truth]
        parts = replace(self, metric="accuracy").harm(cells) * weights / weights.sum()
        margin = Z * np.linalg.norm(np.bincount(self.judged_copies, parts))
        return Interval(*np.clip(parts.sum() + np.array([0, -margin, margin]), -1, 1))


def _macro_f1_by_row(labels: Numbers, predicted: Numbers) -> NDArray[np.float64]:
    """Give macro-F1 plus each row's influence on it, whose spread is its error (the delta method).

    It is the mean over the file's classes. If it counted any class that is predicted, one stray
    prediction could cost it many points.
    """
    weights = np.full(max(labels.max(), predicted.max()) + 1, 1 / len(np.unique(labels)))
    terms, influence = weighted_f1(labels, predicted, weights)
    return np.asarray(terms.sum() + len(labels) * influence)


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
    accuracy: Interval | None  # None without labels, as are the next three
    loss: Interval | None  # of accuracy against level 0, paired by row
    macro_f1: Interval | None
    macro_f1_loss: Interval | None
    recall_loss: Interval  # of the classes' mean. Without labels, level 0 stands in for them
    drop: Interval  # what `--max-drop` limits: the loss in the chosen metric, or else `changed`

    @classmethod
    def of(cls, entry: NoiseEntry, results: list[CellResult], predictions: Predictions) -> "Damage":
        cells = [each.cell for each in results]
        changed = share_of(predictions.changed(cells), predictions.copies)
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
            changed=changed,
            accuracy=predictions.score("accuracy", cells),
            loss=predictions.loss("accuracy", cells),
            macro_f1=predictions.score("macro_f1", cells),
            macro_f1_loss=predictions.loss("macro_f1", cells),
            recall_loss=predictions.recall_loss(cells),
            drop=predictions.loss(predictions.metric, cells) or changed,
        )


@dataclass(frozen=True)
class ClassDamage:
    """What a noise does to the rows of one label or, without labels, of one level-0 prediction."""

    name: str
    rows: int
    before: float  # the share of these rows that are predicted as this class
    after: float
    drop: Interval
    becomes: str | None  # the commonest new prediction for the rows that are lost


def class_damages(
    cells: list[Cell], predictions: Predictions, z: float = Z
) -> tuple[ClassDamage, ...]:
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
            drop=paired(before - after, copies, z) if has_labels else share_of(1 - after, copies),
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
