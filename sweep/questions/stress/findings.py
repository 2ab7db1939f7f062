"""All that the report, the terminal and Python say of a stress test, and the gate."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from sweep.questions.stress.damage import (
    FEWEST_ROWS,
    Aim,
    ClassDamage,
    Damage,
    Edit,
    Predictions,
    class_damages,
    smallest_edits,
)
from sweep.questions.stress.hardening import Retraining
from sweep.questions.stress.request import DEFAULT_NOISES
from sweep.results.cells import CellResult, Results
from sweep.stats.equal_rates import Dose, are_equal, nearest_in_rate
from sweep.stats.intervals import Interval, paired, z_for_largest_of
from sweep.store.plans import Cell, Plan
from sweep.store.records import Record
from sweep.store.store import Store
from sweep.study.loading import stored_study
from sweep.wording import listed

_MOST_CLASSES_TO_MATCH = 2000
_GAIN_OF_A_MIX_UP = 0.2
_COLLAPSE = 15  # points that one class loses
_LEAST_MADE = 0.5  # of the noise that a kind promises. It is loose, since a small file's rates vary


class StressTest(Record):
    """What the report needs besides the cells. The plan keeps it as its `details`."""

    model: str
    file: str
    version: str  # the hash of the model's files or its commit, if it has either
    seen: int | None  # how many of the file's texts the model was trained on, if it can tell
    max_drop: float | None  # in points
    noise_warnings: tuple[str, ...] = ()  # where a noise is milder than its pairs
    metric: Aim = "accuracy"
    guards_classes: bool = True  # unless the user named the metric, which is then judged alone
    retraining: Retraining | None = None  # what a study would train, to harden the model


@dataclass(frozen=True)
class Baseline:
    """Always giving the commonest label or, without labels, the model's commonest prediction.

    No noise can harm that answer, so a model that does no better passes any gate.
    """

    name: str
    share: float
    is_beaten: bool  # beyond chance, on the untouched texts
    is_beaten_under_noise: bool  # likewise, under the noise of the largest drop

    @classmethod
    def of(cls, predictions: Predictions, worst: list[Cell]) -> "Baseline":
        truth, rows = predictions.truth, predictions.labelled | ~predictions.labelled.any()
        commonest = int(np.bincount(truth).argmax())

        def beats(lines: np.ndarray) -> bool:
            lead = (lines[:, rows] == truth).mean(0) - (truth == commonest)
            return bool(predictions.gap(lead * predictions.weights).low > 0)

        return cls(
            name=predictions.names[commonest],
            share=float((truth == commonest).mean()),
            is_beaten=beats(predictions.untouched[None]),
            is_beaten_under_noise=beats(predictions.of(worst)),
        )


@dataclass(frozen=True)
class Comparison:
    """One level of each of some noises, with measured rates as equal as the levels allow."""

    damages: tuple[Damage, ...]  # the largest drop first
    has_equal_rates: bool
    is_clear: bool  # the first does more harm than each other, and neither rate nor chance is why


@dataclass(frozen=True)
class Collapse:
    """A class that a noise surely harms, by far more than the file's drop may show."""

    under: Damage
    of: ClassDamage


@dataclass(frozen=True)
class HiddenDrop:
    """A loss in a figure in which all classes weigh the same."""

    under: Damage
    figure: str
    loss: Interval


@dataclass(frozen=True)
class Caveats:
    never_predicted: dict[str, int]  # labels that no prediction at level 0 has, with their rows
    not_in_file: dict[str, int]  # predictions at level 0 that no label has, with their rows
    better_names: dict[str, str]  # for `--class`, if that would raise the accuracy greatly
    better_accuracy: float | None
    unsteady_rows: int  # whose prediction changed in some cell although their text did not


@dataclass(frozen=True)
class StressFindings:
    test: StressTest
    named_columns: tuple[str, ...]  # of the texts, if the user or the model has named them
    rows: int
    labelled_rows: int
    accuracy: Interval | None  # on the untouched texts; None without labels
    macro_f1: Interval | None
    damages: tuple[Damage, ...]  # the largest drop first
    is_clear: bool  # the largest drop is above 0, allowing for its having been picked
    baseline: Baseline
    comparison: Comparison
    classes: tuple[ClassDamage, ...]  # under the noise and level of the largest drop
    collapse: Collapse | None  # the surest, under any noise and level
    edits: tuple[Edit, ...]
    caveats: Caveats
    changed: dict[str, float]  # the share of changed predictions, by the cell's key
    table: pd.DataFrame  # results.csv

    @property
    def drop(self) -> float:
        """In points: the largest mean loss in the metric or, without labels, of `changed`."""
        return round(100 * self.damages[0].drop.estimate, 9)  # so that 5 points is not above 5

    @property
    def hidden_drops(self) -> tuple[HiddenDrop, ...]:
        """The losses in macro-F1 or mean recall that are surely above the limit, the surest first.

        Where 96% of the rows have one class, a model that fails altogether drops by only 4 points.
        """
        found = (
            HiddenDrop(each, figure, loss)
            for each in self.damages
            for figure, loss in (
                ("macro-F1", each.macro_f1_loss),
                ("mean recall", each.recall_loss),
            )
            if self.test.guards_classes and loss and self._exceeds(loss.low)
        )
        return tuple(sorted(found, key=lambda each: -each.loss.low))

    @property
    def failures(self) -> tuple[Damage, ...]:
        """The noises and levels that fail the gate, by their `drop` or by a hidden one."""
        hiding = [each.under for each in self.hidden_drops]
        return tuple(x for x in self.damages if self._exceeds(x.drop.estimate) or x in hiding)

    @property
    def is_above_limit(self) -> bool:
        """Whether a limit was set, and `drop` or a hidden drop is above it."""
        return bool(self.failures)

    def _exceeds(self, loss: float) -> bool:
        return self.test.max_drop is not None and round(100 * loss, 9) > self.test.max_drop

    @property
    def unable(self) -> tuple[Damage, ...]:
        """The highest level of each noise that cannot do to these texts what it says."""
        highest = {x.noise: x for x in sorted(self.damages, key=lambda x: (x.noise, x.level))}
        return tuple(filter(_is_unmade, highest.values()))

    @property
    def untested(self) -> str | None:
        """Why a small drop would say nothing about the model, if that is so."""
        if not any(each.texts_changed for each in self.damages):
            return "no noise changed any text"
        if self.caveats.better_names:
            return "the classes look mixed up"
        if not self.baseline.is_beaten:
            if self.accuracy:
                return "these rows do not show that the model is better than the commonest class"
            return "the model gives all or nearly all texts the same class"
        # The default noises are offered to any script, so those that suit it decide. A noise that
        # the user has chosen is one that the gate is meant to answer for.
        noises, unable = {x.noise for x in self.damages}, [x.noise for x in self.unable]
        if unable and (noises != {*DEFAULT_NOISES} or noises == {*unable}):
            return f"{listed(unable, None)} made too little noise in these texts"
        return None

    @property
    def passed(self) -> bool | None:
        """Whether the model was tested and its drop is within the limit. None without a limit."""
        return None if self.test.max_drop is None else not (self.is_above_limit or self.untested)


def analyse_stress(results: Results, store: Store) -> StressFindings:
    """All cells must have finished."""
    plan, study = results.plan, stored_study(results.plan.study)
    test = StressTest(**plan.details)
    predictions = Predictions.read(plan, store, test.metric)
    seeds_at: dict[tuple[str, float], list[CellResult]] = {}
    for each in results.cells:
        if each.cell.level:
            seeds_at.setdefault((each.cell.noise, each.cell.level), []).append(each)
    entries = {entry.name: entry for entry in study.noise}
    damages = [Damage.of(entries[at[0]], seeds, predictions) for at, seeds in seeds_at.items()]
    damages.sort(key=lambda each: (-each.drop.estimate, -each.changed.estimate))
    cells = {at: [each.cell for each in seeds] for at, seeds in seeds_at.items()}
    harms = {at: predictions.harm(own) for at, own in cells.items()}
    worst = damages[0].noise, damages[0].level
    harm = harms[worst]

    has_labels = predictions.labelled.any()
    changed = {cell.key: float(predictions.changed([cell]).mean()) for cell in plan.cells}
    table = results.table.copy()
    if not has_labels:
        table["scored_on"] = len(predictions.labels)
    table.insert(
        list(table).index("accuracy") + 1, "changed", [changed[cell.key] for cell in plan.cells]
    )
    return StressFindings(
        test=test,
        named_columns=study.datasets[0].text or (),
        rows=len(predictions.labels),
        labelled_rows=int(predictions.labelled.sum()),
        accuracy=predictions.score("accuracy"),
        macro_f1=predictions.score("macro_f1"),
        damages=tuple(damages),
        is_clear=predictions.gap(harm, z_for_largest_of(len(damages))).low > 0
        if has_labels
        else bool(harm.any()),
        baseline=Baseline.of(predictions, cells[worst]),
        comparison=_comparison(damages, harms, predictions),
        classes=class_damages(cells[worst], predictions),
        collapse=_collapse(damages, cells, predictions, test.max_drop or 0),
        edits=smallest_edits(plan, predictions, store),
        caveats=_caveats(plan, predictions, store),
        changed=changed,
        table=table,
    )


def _comparison(
    damages: list[Damage], harms: dict[tuple[str, float], np.ndarray], predictions: Predictions
) -> Comparison:
    doses = {
        Dose(each.noise, each.level, each.characters_changed, each.drop.estimate): each
        for each in damages
        if each.characters_changed and not _is_unmade(each)
    }
    # The noise of the largest drop is the one to compare, if another comes near one of its rates.
    own = [x for x in doses if x.noise == damages[0].noise]
    chosen = nearest_in_rate([x for x in doses if any(map(x.is_near, own))])
    if len(chosen) < 2 or not are_equal(chosen):
        chosen = nearest_in_rate([*doses])
    if len(chosen) < 2:
        return Comparison((), has_equal_rates=False, is_clear=False)
    (first, *others), z = chosen, z_for_largest_of(len({x.noise for x in doses}))
    harm = harms[first.noise, first.level]
    is_clear = all(
        first.costs_more_than(x) and predictions.gap(harm - harms[x.noise, x.level], z).low > 0
        for x in others
    )
    return Comparison(tuple(map(doses.__getitem__, chosen)), are_equal(chosen), is_clear)


def _collapse(
    damages: list[Damage],
    cells: dict[tuple[str, float], list[Cell]],
    predictions: Predictions,
    limit: float,
) -> Collapse | None:
    """The fall must be beyond chance, allowing for all classes, noises and levels."""
    z = z_for_largest_of(len(damages) * len(np.unique(predictions.truth)))
    found = [
        Collapse(damage, each)
        for damage in damages
        for each in class_damages(cells[damage.noise, damage.level], predictions, z)
        if 100 * each.drop.estimate > max(_COLLAPSE, limit) and each.drop.low > 0
        if each.rows >= FEWEST_ROWS
    ]
    return max(found, key=lambda each: each.of.drop.low, default=None)


def _is_unmade(damage: Damage) -> bool:
    return damage.made is not None and damage.made < _LEAST_MADE


def _caveats(plan: Plan, predictions: Predictions, store: Store) -> Caveats:
    names = predictions.names
    labels = predictions.labels[predictions.labelled]
    predicted = predictions.untouched[predictions.labelled]
    renaming = _better_names(labels, predicted, predictions.judged_copies, len(names))
    better = {names[n]: names[renaming[n]] for n in np.unique(predicted) if renaming[n] != n}
    # The predictions have been renamed already, and `--class` takes the model's own names.
    renamed = plan.cells[0].parameters["model.classes"] if better else {}
    renamed = {name: name for name in better if name not in renamed.values()} | renamed

    def lacking(some: np.ndarray, others: np.ndarray) -> dict[str, int]:
        numbers, counts = np.unique(some[~np.isin(some, others)], return_counts=True)
        return {names[number]: int(count) for number, count in zip(numbers, counts, strict=True)}

    return Caveats(
        never_predicted=lacking(labels, predicted),
        not_in_file=lacking(predicted, labels),
        better_names={own: better.get(name, name) for own, name in renamed.items()},
        better_accuracy=float((renaming[predicted] == labels).mean()) if len(labels) else None,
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
