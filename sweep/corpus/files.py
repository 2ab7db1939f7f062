"""Parquet, CSV and JSON Lines files, as a stream of tables. Values stay the text that was typed."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from sweep.errors import BadInput

_ROWS_AT_ONCE = 4096
_LONGEST_FIELD = 2**30

MULTI_LABEL = "holds lists. noisesweep takes one text and one label a row: no multi-label data"


@dataclass(frozen=True)
class DataFile:
    path: Path
    columns: tuple[str, ...]
    nested: frozenset[str]  # columns that hold lists or objects
    _read: Callable[[Sequence[str]], Iterator[pa.Table]]

    def batches(self, columns: Sequence[str]) -> Iterator[pa.Table]:
        with _explaining(self.path):
            yield from self._read(columns)

    def find(self, wanted: str) -> str | None:
        """The column of this name, or else the only one that differs in case or spacing alone."""
        alike = [name for name in self.columns if folded(name) == folded(wanted)]
        found = [name for name in alike if name == wanted] or alike
        if len(found) > 1:
            raise BadInput(f'{self.path.name} has {len(found)} columns "{wanted}". Rename one.')
        if found and found[0] in self.nested:
            raise BadInput(f'The column "{found[0]}" of {self.path.name} {MULTI_LABEL}.')
        return found[0] if found else None


def open_file(path: Path) -> DataFile:
    if not path.is_file():
        raise BadInput(
            f"{path} is a folder, not a file." if path.is_dir() else f"There is no file {path}."
        )
    if path.suffix.lower() not in _OPENERS:
        raise BadInput(f"Cannot read {path.name}. The file types: {', '.join(_OPENERS)}.")
    with _explaining(path):
        return _OPENERS[path.suffix.lower()](path)


def _parquet(path: Path) -> DataFile:
    def read(columns: Sequence[str]) -> Iterator[pa.Table]:
        with pq.ParquetFile(path, pre_buffer=False, buffer_size=2**20) as file:
            for batch in file.iter_batches(_ROWS_AT_ONCE, columns=list(columns)):
                batch.validate(full=True)  # the kernels trust their input to be UTF-8
                yield pa.table(batch)

    schema = pq.read_schema(path)
    nested = frozenset(field.name for field in schema if pa.types.is_nested(field.type))
    return DataFile(path, tuple(schema.names), nested, read)


def _csv(path: Path) -> DataFile:
    def rows() -> Iterator[list[str]]:
        csv.field_size_limit(_LONGEST_FIELD)
        with _opened(path, newline="") as file:
            reader, width, line = csv.reader(file, delimiter=delimiter, strict=True), 0, 1
            try:
                for row in reader:
                    if any(value.strip() for value in row):
                        width = width or len(row)
                        if len(row) < width or any(row[width:]):
                            raise csv.Error(f"{len(row)} fields where the header has {width}")
                        yield row
                    line = reader.line_num + 1
            except csv.Error as error:
                raise BadInput(
                    f"{path.name}, line {line}: {error}. A field that holds the separator, "
                    "a quote or a line break goes in double quotes."
                ) from None

    def read(columns: Sequence[str]) -> Iterator[pa.Table]:
        places = [header.index(name) for name in columns]
        return _tables(([row[at] for at in places] for row in islice(rows(), 1, None)), columns)

    delimiter = ","
    with _opened(path, newline="") as file, suppress(csv.Error):  # a lone column has no separator
        delimiter = csv.Sniffer().sniff(next(filter(str.strip, file), "")[:1000], ",;\t").delimiter
    header = tuple(next(rows(), ()))
    return DataFile(path, header, frozenset(), read)


def _json_lines(path: Path) -> DataFile:
    def rows() -> Iterator[dict[str, Any]]:
        with _opened(path, newline=None) as file:
            for number, line in enumerate(file, 1):
                if not line.strip():
                    continue
                try:
                    row = json.loads(line, parse_float=Decimal, parse_constant=lambda _: None)
                except json.JSONDecodeError:
                    row = None
                if not isinstance(row, dict):
                    raise BadInput(f"{path.name}, line {number}: not one whole JSON object.")
                yield row

    def read(columns: Sequence[str]) -> Iterator[pa.Table]:
        return _tables(([_as_typed(row.get(name)) for name in columns] for row in rows()), columns)

    nested: dict[str, bool] = {}
    for row in rows():
        for name, value in row.items():
            nested[name] = nested.get(name, False) or isinstance(value, list | dict)
    return DataFile(path, tuple(nested), frozenset(filter(nested.get, nested)), read)


_OPENERS = {
    ".parquet": _parquet,
    ".csv": _csv,
    ".tsv": _csv,
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
}


def _opened(path: Path, newline: str | None) -> io.TextIOWrapper:
    return path.open(encoding="utf-8-sig", newline=newline)


def _as_typed(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return (
        str(value)
        if isinstance(value, Decimal)
        else json.dumps(value, ensure_ascii=False, default=float)
    )


def _tables(rows: Iterable[Sequence[str | None]], columns: Sequence[str]) -> Iterator[pa.Table]:
    remaining = iter(rows)
    while some := list(islice(remaining, _ROWS_AT_ONCE)):
        arrays = [pa.array(values, pa.large_string()) for values in zip(*some, strict=True)]
        yield pa.table(arrays, names=list(columns))


def folded(name: str) -> str:
    return "".join(name.casefold().split())


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise BadInput(
            f"{path.name} holds text that is not valid UTF-8. Save it as UTF-8."
        ) from None
    except (pa.ArrowException, OSError) as error:
        raise BadInput(f"Cannot read {path.name}: {error}") from None
