"""What a format's reader is given, and what it gives."""

import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from sweep.errors import BadInput

ROWS_AT_ONCE = 4096
MULTI_LABEL = "holds lists. noisesweep takes one text and one label a row: no multi-label data"


class NotText(BadInput):
    pass


@dataclass(frozen=True)
class ReadOptions:
    encoding: str | None = None
    header_row: int | None = None  # from 1; 0 where there is no header
    sheet: str | None = None
    names: tuple[str, ...] = ()  # of columns that the header is expected to have
    pad_short_rows: bool = False  # a row may lack its last fields, which are then empty


@dataclass(frozen=True)
class DataFile:
    name: str
    columns: tuple[str, ...]
    _read: Callable[[Sequence[str]], Iterator[pa.Table]]
    nested: frozenset[str] = frozenset()  # columns that hold lists or objects
    notes: tuple[str, ...] = ()  # what the reader chose or passed over

    def batches(self, columns: Sequence[str]) -> Iterator[pa.Table]:
        with explain_read_errors(self.name):
            yield from self._read(list(dict.fromkeys(columns)))

    def strings(self, columns: Sequence[str]) -> Iterator[pa.Table]:
        with explain_read_errors(self.name):
            for table in self.batches(columns):
                yield pa.table(list(map(as_strings, table.columns)), names=table.column_names)

    def find(self, wanted: str) -> str | None:
        """The column of this name, or else the only one that differs in case or spacing alone."""
        alike = [name for name in self.columns if column_key(name) == column_key(wanted)]
        found = [name for name in alike if name == wanted] or alike
        if len(found) > 1:
            raise BadInput(f'{self.name} has {len(found)} columns "{wanted}". Rename one.')
        if found and found[0] in self.nested:
            raise BadInput(f'The column "{found[0]}" of {self.name} {MULTI_LABEL}.')
        return found[0] if found else None


def as_strings(values: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_floating(values.type):
        values = pc.if_else(pc.is_nan(values), None, values)
    return values.cast(pa.large_string())


def tables_of(rows: Iterable[Sequence[str | None]], columns: Sequence[str]) -> Iterator[pa.Table]:
    remaining = iter(rows)
    while some := list(islice(remaining, ROWS_AT_ONCE)):
        arrays = [pa.array(values, pa.large_string()) for values in zip(*some, strict=True)]
        yield pa.table(arrays, names=list(columns))


def column_key(name: str) -> str:
    return "".join(name.casefold().replace("_", " ").replace("\ufeff", "").split())


@contextmanager
def explain_read_errors(name: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise NotText(
            f"{name} holds text that is not valid {getattr(error, 'encoding', 'utf-8').upper()}. "
            "Save it as UTF-8, or name its encoding with --encoding (in a study, encoding:), "
            "such as cp1252 or utf-16."
        ) from None
    except (
        pa.ArrowException,
        OSError,
        EOFError,
        lzma.LZMAError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise BadInput(f"Cannot read {name}: {error}") from None
