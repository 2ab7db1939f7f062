"""JSON Lines and JSON, with each value kept as it was typed."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from sweep.data.formats.compression import MOST_WHOLE_BYTES, lines_of, whole_text
from sweep.data.formats.data_file import (
    DataFile,
    Notes,
    ReadOptions,
    require_few_columns,
    rows_to_tables,
)
from sweep.data.formats.splits import SPLITS, are_splits
from sweep.errors import BadInput
from sweep.wording import first_few

Records = Iterator[dict[str, Any]]

_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")
_HUGE_NUMBER = "a number has more than 4,300 digits. Put it in quotes, or take it out."


class NoTable(BadInput):
    """A JSON document is valid, but has no rows in it."""


class _Number(float):
    """A number that keeps its spelling, since the label 1.10 is not the label 1.1."""

    def __init__(self, typed: str) -> None:
        self.typed = typed


_DECODER = json.JSONDecoder(parse_float=_Number, parse_constant=lambda _: None, strict=False)


def open_json_lines(path: Path, options: ReadOptions) -> DataFile:
    """Open a file that has one JSON object on each line."""

    def records() -> Records:
        for number, line in enumerate(lines_of(path, options.encoding), 1):
            if text := line.removeprefix("\ufeff").strip():
                try:
                    record = _DECODER.decode(text)
                except json.JSONDecodeError:
                    record = None
                except ValueError:
                    raise BadInput(f"{path.name}, line {number}: {_HUGE_NUMBER}") from None
                if not isinstance(record, dict):
                    raise BadInput(
                        f"{path.name}, line {number}: not one whole JSON object. "
                        "If the file is a single JSON document, end its name in .json."
                    )
                yield record

    return _open_records(path.name, records, Notes())


def open_json(path: Path, options: ReadOptions) -> DataFile:
    """Open a JSON document that holds a table. Raises `NoTable` if it holds something else."""
    if _is_json_lines(path, options):  # Spark and Hugging Face call JSON Lines .json
        return open_json_lines(path, options)
    text = whole_text(path, options.encoding, MOST_WHOLE_BYTES, "Save it as JSON Lines.")
    try:
        document = _DECODER.decode(text.removeprefix("\ufeff"))
    except json.JSONDecodeError as error:
        raise BadInput(f"{path.name}, line {error.lineno}: not JSON: {error.msg}.") from None
    except ValueError:
        raise BadInput(f"In {path.name}, {_HUGE_NUMBER}") from None
    notes = Notes()
    if not (records := _records_in(document, notes)):
        raise NoTable(f"{path.name} holds no table. Give a list of objects, one for each row.")
    return _open_records(path.name, lambda: iter(records), notes)


def _is_json_lines(path: Path, options: ReadOptions) -> bool:
    """Whether the first line is a whole JSON value, and another line follows it."""
    try:
        first, _ = islice(filter(str.strip, lines_of(path, options.encoding)), 2)
        _DECODER.decode(first.removeprefix("\ufeff"))
    except ValueError:  # which includes a line that is too long, and too few lines
        return False
    return True


def _open_records(name: str, records: Callable[[], Records], notes: Notes) -> DataFile:
    def as_typed(value: Any) -> str | None:
        if value is None:
            return None
        if isinstance(value, _Number):
            return value.typed
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        if text.isascii() or not _HALF_A_CHARACTER.search(text):
            return text
        notes.add("put \ufffd in place of half a character, as is left where an emoji was cut")
        return _HALF_A_CHARACTER.sub("\ufffd", text)

    def read(columns: Sequence[str]) -> Iterator[pa.Table]:
        rows = ([as_typed(flat.get(each)) for each in columns] for flat in map(_flat, records()))
        return rows_to_tables(rows, columns)

    nested: dict[str, bool] = {}
    for record in records():
        for column, value in _flat(record).items():
            nested[column] = nested.get(column, False) or isinstance(value, list)
        require_few_columns(name, len(nested))
    return DataFile(name, tuple(nested), read, frozenset(filter(nested.get, nested)), notes)


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """An inner object's keys become columns such as `fields.subject`."""
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= _flat(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat


def _records_in(document: Any, notes: Notes) -> list[dict[str, Any]]:
    """Give an object for each row, or nothing if the document is no table."""
    if isinstance(document, list):
        if _all_are(list, document):
            return [{f"column {n}": cell for n, cell in enumerate(row, 1)} for row in document]
        return document if _all_are(dict, document) else []
    if not isinstance(document, dict):
        return []
    splits = {key: _records_in(document[key], notes) for key in document if key.lower() in SPLITS}
    if are_splits({key for key in splits if splits[key]}):
        if others := [key for key in document if key not in splits]:
            notes.add(f"passed over the keys {first_few(others)}")
        return [record | {"split": key} for key, records in splits.items() for record in records]
    return _records_of_object(document)


def _records_of_object(document: dict[str, Any]) -> list[dict[str, Any]]:
    """An object may wrap the rows, or be one of the forms that pandas writes."""
    values = list(document.values())
    if len(lists := [each for each in values if _all_are(dict, each)]) == 1:
        return lists[0]
    if all(isinstance(document.get(key), list) for key in ("columns", "data")):
        rows = (row if isinstance(row, list) else [] for row in document["data"])
        return [dict(zip(map(str, document["columns"]), row, strict=False)) for row in rows]
    if all(isinstance(each, list) and len(each) == len(values[0]) for each in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if _all_are(dict, values):
        keys = dict.fromkeys(key for each in values for key in each)
        if len(keys) <= len(values):  # fewer inner keys than outer: a record for each id
            return values
        if len(keys) * len(values) <= 100 * sum(map(len, values)):  # columns are mostly filled
            return [{name: column.get(key) for name, column in document.items()} for key in keys]
    return []


def _all_are(kind: type, value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(x, kind) for x in value)
