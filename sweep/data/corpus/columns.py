"""Which column is which. One that is not named is chosen only where the choice is obvious."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from statistics import fmean

from sweep.data.catalogue.locations import datasets_at_hand
from sweep.data.corpus.summary import quoted
from sweep.data.formats.data_file import DataFile, ReadOptions, column_key
from sweep.data.formats.header import HEADER_ROW
from sweep.data.formats.huggingface import files_of_named, open_named
from sweep.data.formats.opening import files_of, open_file
from sweep.errors import BadInput
from sweep.study.datasets import TableEntry

_USUAL = {
    "text": ("text", "body", "content", "message", "review", "description", "comment", "sentence"),
    "label": ("label", "class", "category", "target", "topic", "intent", "sentiment", "labels"),
}
_SAMPLED_IN_A_BATCH = 500
_DATE = re.compile(r"\d{1,4}[-./]\d{1,2}[-./]\d{1,4}")


@dataclass(frozen=True)
class Columns:
    file: DataFile
    text: tuple[str, ...]
    label: str | None
    others: dict[str, str]  # by role: true_label, id, split, split_by_date, split_by_group
    notes: tuple[str, ...]

    @classmethod
    def of(cls, entry: TableEntry, *, labelled: bool) -> "Columns":
        """Without `labelled`, only a label column that is named, or called `label`, is taken."""
        file = open_entry(entry)
        if not file.columns:
            raise BadInput(f"{file.name} is empty.")
        others = {role: _required(file, name, role) for role, name in entry.other_columns.items()}
        if split := file.find("split"):
            others["split"] = split
        text = tuple(_required(file, name, "text") for name in entry.text or ())
        label = _required(file, entry.label, "label") if entry.label else None
        notes, samples = list(file.notes), cache(partial(_samples, file))

        def chosen(role: str, suits: Callable[[list[str]], bool]) -> str:
            taken = {*text, label, *others.values()}
            if (plain := file.find(role)) and plain not in taken:
                return plain
            free = {name: values for name, values in samples().items() if name not in taken}
            name = _obvious(file, role, {name: suits(values) for name, values in free.items()})
            if role == "label" and name in free[name]:
                raise BadInput(f"The first row of {file.name} looks like data. {HEADER_ROW}")
            return name

        text = text or (chosen("text", _is_prose),)
        if label in text:
            raise BadInput(f'{file.name}: "{label}" cannot be both text and label.')
        if not label and labelled:
            label = chosen("label", _is_classes)
        elif not label and "label" not in {*map(column_key, (*file.nested, *text))}:
            label = file.find("label")
        others = {
            role: name
            for role, name in others.items()
            if role != "split" or name not in (*text, label)
        }
        roles = {"text": " and ".join(map(quoted, text)), "label": label and quoted(label)}
        roles |= {role.replace("_", " "): quoted(name) for role, name in others.items()}
        taken = ", ".join(f"{names} for the {role}" for role, names in roles.items() if names)
        return cls(file, text, label, others, (*notes, f"took the column {taken}"))


def open_entry(entry: TableEntry) -> DataFile:
    if entry.huggingface:
        return open_named(entry.huggingface, entry.subset)
    names = (*(entry.text or _USUAL["text"]), *([entry.label] if entry.label else _USUAL["label"]))
    return open_file(
        _path(entry), ReadOptions(entry.encoding, entry.header_row, entry.sheet, names)
    )


def files_of_entry(entry: TableEntry) -> list[Path]:
    if entry.huggingface:
        return files_of_named(entry.huggingface, entry.subset)
    return files_of(_path(entry))


def _path(entry: TableEntry) -> Path:
    return Path(entry.path) if entry.path else datasets_at_hand()[entry.origin]


def _required(file: DataFile, wanted: str, role: str) -> str:
    if found := file.find(wanted):
        return found
    raise BadInput(
        f'{file.name} has no column "{wanted}". Its columns: {_listed(file)}. Name the right one '
        f"with {_option(role)}. If those are not its header, see --header-row."
    )


def _obvious(file: DataFile, role: str, suits: dict[str, bool]) -> str:
    """The only column that suits, or else the only one of them that has a usual name."""
    suited = [name for name in suits if suits[name]]
    usual = [name for name in suited or suits if column_key(name) in _USUAL[role]]
    for candidates in (usual, suited):
        if len(candidates) == 1:
            return file.find(candidates[0]) or ""
    for name in sorted(file.nested):
        if column_key(name) in _USUAL[role]:
            file.find(name)  # which says that it holds lists
    hint = f", such as --{role} {(usual or suited)[0]}" if usual or suited else ""
    raise BadInput(
        f"Cannot tell which column of {file.name} is the {role}. Its columns: {_listed(file)}. "
        f"Name it with {_option(role)}{hint}."
    )


def _samples(file: DataFile) -> dict[str, list[str]]:
    """Filled values from all through the file, since it may be sorted by class."""
    samples: dict[str, list[str]] = {name: [] for name in file.columns if name not in file.nested}
    for table in file.strings(list(samples)):
        step = len(table) // _SAMPLED_IN_A_BATCH + 1
        for name, values in samples.items():
            values += [
                each[:200] for each in table[name][::step].to_pylist() if each and each.strip()
            ]
    return samples


def _is_prose(values: list[str]) -> bool:
    def is_phrase(value: str) -> bool:
        words = len(value.split()) if value.isascii() else len(value) / 3  # Chinese has no spaces
        return words >= 3 and sum(map(str.isalpha, value)) > len(value) / 2

    return (
        bool(values) and fmean(map(is_phrase, values)) > 0.5 and len(set(values)) > len(values) / 5
    )


def _is_classes(values: list[str]) -> bool:
    return 2 <= len(set(values)) <= len(values) / 2 and not all(map(_DATE.match, values))


def _listed(file: DataFile) -> str:
    return ", ".join(name[:40] for name in file.columns)[:500]


def _option(role: str) -> str:
    return f"--{role.replace('_', '-')} (in a study, {role}:)"
