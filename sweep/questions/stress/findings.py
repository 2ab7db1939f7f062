"""All that the report, the terminal and Python say of a stress test."""

from dataclasses import dataclass

import pandas as pd

from sweep.questions.stress.caveats import Caveats, caveats_of
from sweep.questions.stress.damage import ClassDamage, Damage, class_damages
from sweep.questions.stress.edits import Edit, smallest_edits
from sweep.questions.stress.predictions import Predictions
from sweep.results.cells import CellResult, Results
from sweep.stats.intervals import Interval, paired, share_of, z_for_largest_of
from sweep.store.records import Record
from sweep.store.store import Store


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
