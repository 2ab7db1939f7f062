"""All the labels that a person has given for one file, added up over rounds.

`audit` and `repair` share this value. `rounds.py` reads it and adds to it.
"""

from collections.abc import Mapping
from typing import Self

import pandas as pd
from pydantic import Field

from sweep.checking.class_names import NO_CLASS
from sweep.checking.labelled_file import LabelledFile
from sweep.store.records import Record

USUAL_DRAW = 0
_MOST_NOTED = 5


class Answers(Record):
    """A person's labels by row number. Each is a class, or `NO_CLASS` where no class fits.

    Only `checked` may be used for an estimate. Its rows were drawn at random, and answered without
    a label or a prediction in sight. A fix never changes it.
    """

    data: str  # the key of the rows that have a text and a label
    texts: str  # the key of all texts, which also covers rows with no label
    seed: int
    draw: int = USUAL_DRAW  # which of the seed's orders the sample follows
    sample: int  # how many rows have been drawn
    checked: dict[int, str] = Field(default={})  # rows of the random sample
    fixes: dict[int, str] = Field(default={})  # chosen rows, also where the label was confirmed
    latest: dict[int, str] = Field(default={})  # both kinds of row, with the most recent answer
    new_classes: tuple[str, ...] = ()

    def classes(self, data: LabelledFile) -> tuple[str, ...]:
        """Give the classes of the data, followed by those that were declared as new."""
        return tuple(dict.fromkeys((*data.corpus.classes, *self.new_classes)))

    def continues(self, earlier: "Answers | None") -> bool:
        """Whether those are answers for the same rows and seed."""
        return earlier is not None and (earlier.data, earlier.seed) == (self.data, self.seed)

    def drawn(self, data: LabelledFile) -> pd.Index:
        """Give the rows of the random sample, in the order in which they are to be checked."""
        return data.order(self.seed, self.draw)[: self.sample]

    def checked_rows(self, data: LabelledFile) -> pd.Series | None:
        """Give the sample's true labels up to its last answered row. A skipped row is missing."""
        if not self.checked:
            return None
        labels = as_series(self.checked).reindex(self.drawn(data))
        return labels.loc[: labels.last_valid_index()]

    def changes(self, data: LabelledFile) -> pd.Series:
        """Give the fixes that differ from the given label. Where no class fits, one is missing."""
        fixes = as_series({row: self.latest[row] for row in self.fixes})
        if NO_CLASS not in self.classes(data):
            fixes = fixes.mask(fixes == NO_CLASS)
        return fixes[fixes.fillna("") != data.labels[fixes.index].fillna("")]

    def with_round(
        self, checked: Mapping[int, str], fixes: Mapping[int, str], notes: list[str]
    ) -> Self:
        """Add a round's answers. A later answer replaces an earlier one, and `notes` says so.

        An answer that is given a second time is not a later one, so the same files can be given
        in every round.
        """
        latest, replaced = dict(self.latest), []
        for earlier, later in ((self.checked, checked), (self.fixes, fixes)):
            for row, label in later.items():
                if earlier.get(row) != label:
                    if latest.get(row, label) != label:
                        replaced.append(
                            f'row {row}: "{label}" replaces your earlier "{latest[row]}"'
                        )
                    latest[row] = label
        notes += replaced[:_MOST_NOTED]
        if len(replaced) > _MOST_NOTED:
            notes.append(f"{len(replaced) - _MOST_NOTED:,} more answers replace earlier ones")
        checked, fixes = {**self.checked, **checked}, {**self.fixes, **fixes}
        if torn := [row for row, label in checked.items() if latest[row] != label]:
            notes.append(
                f"fixes differ from {len(torn):,} of the random sample's answers, first in row "
                f"{torn[0]}. Estimates use the sample's answers. To change one, use --checked"
            )
        return self.model_copy(update={"checked": checked, "fixes": fixes, "latest": latest})


def as_series(labels: Mapping[int, str]) -> pd.Series:
    """Turn labels by row number into a Series, whose types hold even when it is empty."""
    return pd.Series(list(labels.values()), index=pd.Index(list(labels), dtype=int), dtype="str")
