"""All that the report, the terminal and Python say of a stress test, and the gate."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from sweep.questions.stress.damage import (
    ClassDamage,
    Damage,
    Edit,
    Predictions,
    class_damages,
    smallest_edits,
)
from sweep.results.cells import CellResult, Results
from sweep.stats.intervals import Interval, paired, share_of, z_for_largest_of
from sweep.store.plans import Plan
from sweep.store.records import Record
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


class StressTest(Record):
    """What the report needs besides the cells. The plan keeps it as its `details`."""

    model: str
    file: str
    version: str  # the hash of the model's files or its commit, if it has either
    seen: int | None  # how many of the file's texts the model was trained on, if it can tell
    max_drop: float | None  # in points
    noise_warnings: tuple[str, ...] = ()  # where a noise is milder than its pairs


@dataclass(frozen=True)
class StressFindings:
    test: StressTest
    rows: int
    labelled_rows: int
    accuracy: Interval | None  # on the untouched texts; None without labels
    damages: tuple[Damage, ...]  # the largest drop first
    is_clear: bool  # the largest drop is above 0, allowing for its having been picked
    rivals: tuple[Damage, ...]  # other noises' largest drops that cannot be told from it
    classes: tuple[ClassDamage, ...]  # under the noise and level of the largest drop
    edits: tuple[Edit, ...]
    caveats: Caveats
    changed: dict[str, float]  # the share of changed predictions, by the cell's key
    table: pd.DataFrame  # results.csv

    @property
    def drop(self) -> float:
        """In points: the largest mean loss of accuracy or, without labels, of `changed`."""
        return round(100 * self.damages[0].drop.estimate, 9)  # so that 5 points is not above 5

    @property
    def is_above_limit(self) -> bool:
        """Whether a limit was set and the drop is above it."""
        return self.test.max_drop is not None and self.drop > self.test.max_drop

    @property
    def untested(self) -> str | None:
        """Why a small drop would say nothing about the model, if that is so."""
        if not any(each.texts_changed for each in self.damages):
            return "no noise changed any text"
        if self.caveats.better_names:
            return "the classes look mixed up"
        if self.accuracy and not self.accuracy.estimate:
            return "the model is right on no untouched text, and so has no accuracy to lose"
        return None

    @property
    def passed(self) -> bool | None:
        """Whether the model was tested and its drop is within the limit. None without a limit."""
        return None if self.test.max_drop is None else not (self.is_above_limit or self.untested)


def analyse_stress(results: Results, store: Store) -> StressFindings:
    """All cells must have finished."""
    plan = results.plan
    predictions = Predictions.read(plan, store)
    seeds_at: dict[tuple[str, float], list[CellResult]] = {}
    for each in results.cells:
        if each.cell.level:
            seeds_at.setdefault((each.cell.noise, each.cell.level), []).append(each)
    damages = [Damage.of(seeds, predictions) for seeds in seeds_at.values()]
    damages.sort(key=lambda each: (-each.drop.estimate, -each.changed.estimate))
    cells, *others = ([each.cell for each in seeds_at[x.noise, x.level]] for x in damages)
    harm, copies = predictions.harm(cells), predictions.judged_copies

    seen, rivals = {damages[0].noise}, []
    for damage, own in zip(damages[1:], others, strict=True):
        lead = paired(harm - predictions.harm(own), copies, z_for_largest_of(len(damages)))
        if damage.noise not in seen and lead.low <= 0:
            rivals.append(damage)
        seen.add(damage.noise)

    has_labels = predictions.labelled.any()
    changed = {cell.key: float(predictions.changed([cell]).mean()) for cell in plan.cells}
    table = results.table.copy()
    if not has_labels:
        table["scored_on"] = len(predictions.labels)
    table.insert(
        list(table).index("accuracy") + 1, "changed", [changed[cell.key] for cell in plan.cells]
    )
    return StressFindings(
        test=StressTest(**plan.details),
        rows=len(predictions.labels),
        labelled_rows=int(predictions.labelled.sum()),
        accuracy=share_of(predictions.right_untouched, copies) if has_labels else None,
        damages=tuple(damages),
        is_clear=paired(harm, copies, z_for_largest_of(len(damages))).low > 0
        if has_labels
        else bool(harm.any()),
        rivals=tuple(rivals),
        classes=class_damages(cells, predictions),
        edits=smallest_edits(plan, predictions, store),
        caveats=caveats_of(plan, predictions, store),
        changed=changed,
        table=table,
    )
