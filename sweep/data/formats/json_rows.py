"""JSON Lines, and the shapes in which JSON holds a table."""

import json
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa

from sweep.data.formats.compression import as_text
from sweep.data.formats.data_file import DataFile, ReadOptions, tables_of
from sweep.errors import BadInput

Records = Iterator[dict[str, Any]]


class _Number(Decimal):
    """Keeps its spelling: 1.10 is not 1.1, and 1e3 is not 1E+3."""

    def __init__(self, typed: str) -> None:
        self.typed = typed


_DECODER = json.JSONDecoder(parse_float=_Number, parse_constant=lambda _: None, strict=False)


def open_json_lines(path: Path, options: ReadOptions) -> DataFile:
    def records() -> Records:
        with as_text(path, options.encoding) as file:
            for number, line in enumerate(file, 1):
                if text := line.removeprefix("\ufeff").strip():
                    try:
                        record = _DECODER.decode(text)
                    except (json.JSONDecodeError, RecursionError):
                        record = None
                    if not isinstance(record, dict):
                        raise BadInput(
                            f"{path.name}, line {number}: not one whole JSON object. "
                            "If the file is a single JSON document, end its name in .json."
                        )
                    yield record

    return _of_records(path.name, records)


def open_json(path: Path, options: ReadOptions) -> DataFile:
    with as_text(path, options.encoding) as file:
        try:
            document = _DECODER.decode(file.read().removeprefix("\ufeff"))
        except json.JSONDecodeError as error:
            if error.msg == "Extra data":  # Spark and Hugging Face call JSON Lines .json
                return open_json_lines(path, options)
            raise BadInput(f"{path.name}, line {error.lineno}: not JSON: {error.msg}.") from None
        except RecursionError:
            document = None
    records = _records_in(document)
    if not _are_records(records):
        raise BadInput(f"{path.name} holds no table. Give a list of objects, one for each row.")
    return _of_records(path.name, lambda: iter(records))


def _records_in(document: Any) -> Any:
    """An object may wrap the rows, or be one of the forms that pandas writes."""
    if not isinstance(document, dict):
        return document
    values = list(document.values())
    if len(lists := list(filter(_are_records, values))) == 1:
        return lists[0]
    if all(isinstance(document.get(key), list) for key in ("columns", "data")):
        rows = (row if isinstance(row, list) else [] for row in document["data"])
        return [dict(zip(map(str, document["columns"]), row, strict=False)) for row in rows]
    if all(isinstance(each, list) and len(each) == len(values[0]) for each in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if _are_records(values):
        keys = dict.fromkeys(key for each in values for key in each)
        if len(keys) <= len(values):  # fewer inner keys than outer: a record for each id
            return values
        return [{name: column.get(key) for name, column in document.items()} for key in keys]
    return None


def _are_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(x, dict) for x in value)


def _of_records(name: str, records: Callable[[], Records]) -> DataFile:
    def read(columns: Sequence[str]) -> Iterator[pa.Table]:
        rows = ([_as_typed(flat.get(each)) for each in columns] for flat in map(_flat, records()))
        return tables_of(rows, columns)

    nested: dict[str, bool] = {}
    for record in records():
        for column, value in _flat(record).items():
            nested[column] = nested.get(column, False) or isinstance(value, list)
    return DataFile(name, tuple(nested), read, frozenset(filter(nested.get, nested)))


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """An inner object's keys become columns such as `fields.subject`."""
    flat: dict[str, Any] = {}
    for key, value in record.items():
        flat |= (
            _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return flat


def _as_typed(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, _Number):
        return value.typed
    return json.dumps(value, ensure_ascii=False, default=float)
