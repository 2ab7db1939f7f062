"""What each noise does at each level, to the whole file and to each class."""

from collections import Counter
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from sweep.questions.stress.predictions import NO_LABEL, Predictions
from sweep.results.cells import CellResult
from sweep.stats.intervals import Interval, paired, share_of
from sweep.store.plans import Cell

_NOT_OF_A_KIND = ("changed_texts", "wrong_labels")


@dataclass(frozen=True)
class Damage:
    """What one noise does at one level. All shares are means over the seeds."""

    noise: str
    level: float
    rates: dict[str, float]  # as measured, such as the share of characters that were deleted
    texts_changed: float
    changed: Interval  # the predictions that differ from those on the untouched text
    accuracy: Interval | None  # None without labels, as is the next
    loss: Interval | None  # of accuracy against level 0, paired by row

    @classmethod
    def of(cls, results: list[CellResult], predictions: Predictions) -> "Damage":
        cells, has_labels = [each.cell for each in results], predictions.labelled.any()
        measured = [each.train_set.rates for each in results if each.train_set] or [{}]
        rates = {name: fmean(each[name] for each in measured) for name in measured[0]}
        return cls(
            noise=cells[0].noise,
            level=cells[0].level,
            rates={name: rate for name, rate in rates.items() if name not in _NOT_OF_A_KIND},
            texts_changed=rates.get("changed_texts", 0),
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
