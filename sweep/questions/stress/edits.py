"""The smallest edits that changed a prediction."""

from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from sweep.questions.stress.predictions import NO_LABEL, Predictions
from sweep.store.plans import Plan
from sweep.store.store import Store

_SHOWN = 10
_MOST_CHARACTERS = 1000  # a larger edit is not small, and would be slow to measure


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
