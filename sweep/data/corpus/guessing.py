"""Choose a text or a label column that the user has not named, where the choice is obvious."""

import re
from collections.abc import Collection
from functools import cached_property
from statistics import fmean

from sweep.data.formats.data_file import DataFile, column_key
from sweep.data.formats.header import HEADER_ROW
from sweep.errors import BadInput

USUAL_NAMES = {
    "text": ("text", "body", "content", "message", "review", "description", "comment", "sentence"),
    "label": ("label", "class", "category", "target", "topic", "intent", "sentiment", "labels"),
}
_SAMPLED_IN_A_BATCH = 500
_DATE = re.compile(r"\d{1,4}[-./]\d{1,2}[-./]\d{1,4}")


class ColumnGuesser:
    """Guesses a column's role from its name and from a sample of its values."""

    def __init__(self, file: DataFile) -> None:
        self._file = file

    def guess(self, role: str, taken: Collection[str | None]) -> str:
        """Give the column that is called `role`, or else the only one that suits it.

        Of several that suit, the only one with a usual name is taken.
        """
        file, suits = self._file, _is_prose if role == "text" else _is_classes
        if (plain := file.find(role, lists_too=role == "label")) and plain not in taken:
            return plain
        free = {name: values for name, values in self._samples.items() if name not in taken}
        suited = [name for name in free if suits(free[name])]
        usual = [name for name in suited or free if column_key(name) in USUAL_NAMES[role]]
        lists = [name for name in sorted(file.nested) if column_key(name) in USUAL_NAMES[role]]
        for candidates in (usual, suited, lists[:1]):
            if len(candidates) == 1:
                name = file.find(candidates[0], lists_too=role == "label") or ""
                if role == "label" and name in free.get(name, ()):
                    raise BadInput(f"The first row of {file.name} looks like data. {HEADER_ROW}")
                return name
        hint = f", such as --{role} {(usual or suited)[0]}" if usual or suited else ""
        raise BadInput(
            f"Cannot tell which column of {file.name} is the {role}. Its columns: "
            f"{listed_columns(file)}. Name it with {option_for(role)}{hint}. "
            "If those are not its header, see --header-row."
        )

    def class_columns(self) -> list[str]:
        """List the columns whose values look like classes."""
        return [name for name, values in self._samples.items() if _is_classes(values)]

    @cached_property
    def _samples(self) -> dict[str, list[str]]:
        """Take filled values from all through the file, since it may be sorted by class."""
        file = self._file
        samples: dict[str, list[str]] = {x: [] for x in file.columns if x not in file.nested}
        for table in file.strings(list(samples)):
            step = len(table) // _SAMPLED_IN_A_BATCH + 1
            for name, values in samples.items():
                values += [x[:200] for x in table[name][::step].to_pylist() if x and x.strip()]
        return samples


def listed_columns(file: DataFile) -> str:
    """List the file's columns for a message."""
    return ", ".join(name[:40] for name in file.columns)[:500]


def option_for(role: str) -> str:
    """Name the option and the study key with which the user gives this role to a column."""
    return f"--{role.replace('_', '-')} (in a study, {role}:)"


def _is_prose(values: list[str]) -> bool:
    def is_phrase(value: str) -> bool:
        words = len(value.split()) if value.isascii() else len(value) / 3  # Chinese has no spaces
        return words >= 3 and sum(map(str.isalpha, value)) > len(value) / 2

    return (
        bool(values) and fmean(map(is_phrase, values)) > 0.5 and len(set(values)) > len(values) / 5
    )


def _is_classes(values: list[str]) -> bool:
    return 2 <= len(set(values)) <= len(values) / 2 and not all(map(_DATE.match, values))
