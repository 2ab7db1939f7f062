"""JSON Lines and JSON, with each value kept as it was typed."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from sweep.data.formats.compression import MOST_WHOLE_BYTES, as_text, whole_text
from sweep.data.formats.data_file import (
    DataFile,
    Notes,
    ReadOptions,
    require_few_columns,
    rows_to_tables,
)
from sweep.data.formats.json_shapes import records_in
from sweep.errors import BadInput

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
        with as_text(path, options.encoding) as file:
            for number, line in enumerate(file, 1):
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
    if not (records := records_in(document, notes)):
        raise NoTable(f"{path.name} holds no table. Give a list of objects, one for each row.")
    return _open_records(path.name, lambda: iter(records), notes)


def _is_json_lines(path: Path, options: ReadOptions) -> bool:
    """Whether the first line is a whole JSON value, and another line follows it."""
    try:
        with as_text(path, options.encoding) as file:
            first, _ = islice(filter(str.strip, file), 2)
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
