"""Signs that the figures do not mean what they seem to."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from sweep.questions.stress.predictions import Predictions
from sweep.stats.intervals import paired
from sweep.store.plans import Plan
from sweep.store.store import Store

_MOST_CLASSES_TO_MATCH = 2000
_GAIN_OF_A_MIX_UP = 0.2


@dataclass(frozen=True)
class Caveats:
    never_predicted: dict[str, int]  # labels that no prediction at level 0 has, with their rows
    not_in_file: dict[str, int]  # predictions at level 0 that no label has, with their rows
    better_names: dict[str, str]  # if renaming the predictions would raise the accuracy greatly
    better_accuracy: float | None
    only_prediction: str | None  # if all untouched texts get the same one
    unsteady_rows: int  # whose prediction changed in some cell although their text did not


def caveats_of(plan: Plan, predictions: Predictions, store: Store) -> Caveats:
    names = predictions.names
    labels = predictions.labels[predictions.labelled]
    predicted = predictions.untouched[predictions.labelled]
    renaming = _better_names(labels, predicted, predictions.judged_copies, len(names))
    is_constant = len(predictions.untouched) > 1 and not np.ptp(predictions.untouched)

    def lacking(some: np.ndarray, others: np.ndarray) -> dict[str, int]:
        numbers, counts = np.unique(some[~np.isin(some, others)], return_counts=True)
        return {names[number]: int(count) for number, count in zip(numbers, counts, strict=True)}

    return Caveats(
        never_predicted=lacking(labels, predicted),
        not_in_file=lacking(predicted, labels),
        better_names={
            names[n]: names[renaming[n]] for n in np.unique(predicted) if renaming[n] != n
        },
        better_accuracy=float((renaming[predicted] == labels).mean()) if len(labels) else None,
        only_prediction=names[predictions.untouched[0]] if is_constant else None,
        unsteady_rows=_unsteady_rows(plan, predictions, store),
    )


def _better_names(
    labels: np.ndarray, predicted: np.ndarray, copies: np.ndarray, classes: int
) -> np.ndarray:
    """Give each class its best match among the labels, if that is clearly better than its name."""
    same = np.arange(classes)
    if not len(labels) or classes > _MOST_CLASSES_TO_MATCH or not np.ptp(predicted):
        return same
    counts = np.eye(classes) / 2  # on a tie a class keeps its name
    np.add.at(counts, (predicted, labels), 1)
    best = linear_sum_assignment(counts, maximize=True)[1]
    gain = paired((best[predicted] == labels).astype(float) - (predicted == labels), copies)
    return np.asarray(best) if gain.low > _GAIN_OF_A_MIX_UP else same


def _unsteady_rows(plan: Plan, predictions: Predictions, store: Store) -> int:
    originals = store.documents(next(iter(plan.corpora.values())).test.key)["text"]
    unsteady = np.zeros(len(originals), bool)
    for cell in plan.cells:
        if len(rows := np.flatnonzero(predictions.of_cell[cell.key] != predictions.untouched)):
            after = store.documents(cell.train_set)["text"].take(rows)
            unsteady[rows] |= originals.take(rows).to_numpy() == after.to_numpy()
    return int(unsteady.sum())
