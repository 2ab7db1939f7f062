"""What the reader of a format is given (`ReadOptions`), and what it gives (`DataFile`)."""

import json
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from unicodedata import normalize

import pyarrow as pa
import pyarrow.compute as pc
import yaml

from sweep.errors import BadInput
from sweep.wording import for_shell

Cells = Sequence[str | None]

ROWS_AT_ONCE = 4096
_CHARACTERS_AT_ONCE = 64_000_000
_UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")
MOST_COLUMNS = 16_384  # as in Excel
MULTI_LABEL = "holds lists. noisesweep takes one text and one label a row: no multi-label data"


class NotText(BadInput):
    """A file's bytes are not text in the encoding that was expected."""


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. What is None is found out from the file."""

    encoding: str | None = None
    header_row: int | None = None  # from 1; 0 where there is no header
    sheet: str | None = None
    names: tuple[str, ...] = ()  # of columns that the header is expected to have
    separator: str | None = None
    quote: str | None = None  # a character, or "none"
    pad_short_rows: bool = False  # a row may lack its last fields, which are then empty
    may_have_footer: bool = True  # last rows that look like totals are left out

    def count_names(self, cells: Iterable[str]) -> int:
        """Count how many of the expected names are among these cells."""
        return len({*map(column_key, self.names)} & {*map(column_key, cells)})


class Notes(dict[str, None]):
    """Sentences for the user, in order. A file is read several times, and each is kept once."""

    def add(self, *sentences: str) -> None:
        """Add the sentences that are not here yet."""
        self.update(dict.fromkeys(sentences))


@dataclass(frozen=True)
class DataFile:
    """An opened file of any format, which can be read as a table any number of times."""

    name: str
    columns: tuple[str, ...]
    _read: Callable[[Sequence[str]], Iterator[pa.Table]]
    nested: frozenset[str] = frozenset()  # columns that hold lists or objects
    # What the reader chose or left out. They are complete once the file has been read to its end.
    notes: Notes = field(default_factory=Notes)
    overlapping: tuple[str, ...] = ()  # the files of a folder whose texts are in its others too

    def __post_init__(self) -> None:
        require_few_columns(self.name, len(self.columns))

    @classmethod
    def of_rows(
        cls, name: str, columns: Sequence[str], rows: Callable[[], Iterable[Cells]], notes: Notes
    ) -> "DataFile":
        """Give a file that is read row by row, with a cell for each of `columns`."""

        def read(wanted: Sequence[str]) -> Iterator[pa.Table]:
            return rows_to_tables(rows(), wanted, [columns.index(each) for each in wanted])

        return cls(name, tuple(columns), read, notes=notes)

    def batches(self, columns: Sequence[str]) -> Iterator[pa.Table]:
        """Read these columns, with the types that the file gives them."""
        with explain_read_errors(self.name):
            yield from self._read(list(dict.fromkeys(columns)))

    def strings(self, columns: Sequence[str]) -> Iterator[pa.Table]:
        """Read these columns as text. A list or an object becomes JSON."""
        with explain_read_errors(self.name):
            for table in self.batches(columns):
                yield pa.table(list(map(as_strings, table.columns)), names=table.column_names)

    def find(self, wanted: str, *, lists_too: bool = False) -> str | None:
        """Find the column of this name, or else the only one that differs in case or spacing.

        Raises `BadInput` if there are several, or if it holds lists and `lists_too` is false.
        """
        alike = [name for name in self.columns if column_key(name) == column_key(wanted)]
        found = [name for name in alike if name == wanted] or alike
        if len(found) > 1:
            raise BadInput(f'{self.name} has {len(found)} columns "{wanted}". Rename one.')
        if found and found[0] in self.nested and not lists_too:
            raise BadInput(f'The column "{found[0]}" of {self.name} {MULTI_LABEL}.')
        return found[0] if found else None

    def require_distinct_columns(self) -> None:
        """Refuse a file whose columns could not all be written back."""
        if len(set(self.columns)) < len(self.columns):
            raise BadInput(f"{self.name} has two columns of one name. Rename one.")


def require_few_columns(name: str, columns: int) -> None:
    """Raise `BadInput` if the file `name` has more columns than the limit."""
    if columns > MOST_COLUMNS:
        raise BadInput(f"{name} has more than {MOST_COLUMNS:,} columns. Keep those that you need.")


def as_strings(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Turn a column into text. A list or an object becomes JSON, and NaN becomes null."""
    if pa.types.is_nested(values.type):
        dumped = [
            None if each is None else json.dumps(each, ensure_ascii=False, default=str)
            for each in values.to_pylist()
        ]
        return pa.chunked_array([dumped], pa.large_string())
    if pa.types.is_floating(values.type):
        values = pc.if_else(pc.is_nan(values), None, values)
    return values.cast(pa.large_string())


def rows_to_tables(
    rows: Iterable[Cells], columns: Sequence[str], places: Sequence[int] = ()
) -> Iterator[pa.Table]:
    """Gather rows into tables. `places` says where each column is in a row, if not in order."""
    for some in _in_batches(rows):
        arrays = [
            pa.array([row[place] for row in some], pa.large_string())
            for place in places or range(len(columns))
        ]
        yield pa.table(arrays, names=list(columns))


def _in_batches(rows: Iterable[Cells]) -> Iterator[list[Cells]]:
    """A batch ends early if its texts are long, so that memory does not grow with the file."""
    batch, characters = [], 0
    for row in rows:
        batch.append(row)
        for cell in row:
            if cell:
                characters += len(cell)
        if characters > _CHARACTERS_AT_ONCE or len(batch) == ROWS_AT_ONCE:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def column_key(name: str) -> str:
    """Give a column's name without case, spaces and underscores, to compare it with others."""
    return "".join(
        normalize("NFC", name).casefold().replace("_", " ").replace("\ufeff", "").split()
    )


def how_to_give(**option: str | int | dict[str, str]) -> str:
    """Show one option so that it can be pasted into a shell, and its key into a study."""
    [(key, value)] = option.items()
    word = str(value)
    if isinstance(value, dict):
        [(old, new)] = value.items()
        # An equals sign in NEW is \=, so any backslashes before an equals sign are doubled.
        word = re.sub(r"\\+\Z", r"\g<0>\g<0>", old) + "=" + re.sub(r"(\\*)=", r"\1\1\\=", new)
    style = None if word.isprintable() else '"'  # as for a label that ends in a no-break space
    in_study = yaml.safe_dump(
        option, default_flow_style=True, default_style=style, allow_unicode=True, width=2**30
    )
    return f"give --{key.replace('_', '-')} {for_shell(word)} (in a study, {in_study[1:-2]})"


def not_text(name: str, tried: str, likely: str) -> NotText:
    """Give the error for a file that is not in the encoding that was tried."""
    return NotText(
        f"{name} holds text that is not valid {tried.upper()}. Save it as UTF-8, or name its "
        f"encoding. If that is {likely}, {how_to_give(encoding=likely)}."
    )


@contextmanager
def explain_read_errors(name: str) -> Iterator[None]:
    """Turn what the libraries raise for a damaged file into a message that names the file."""
    try:
        yield
    except UnicodeError as error:
        tried, start = getattr(error, "encoding", "utf-8"), getattr(error, "object", b"")[:2]
        usual = "cp1252" if tried.startswith("utf-8") else "utf-8"
        raise not_text(name, tried, "utf-16" if start in _UTF_16_MARKS else usual) from None
    except RecursionError:
        raise BadInput(f"{name} is nested too deeply to be a table.") from None
    except (
        pa.ArrowException,
        OSError,
        EOFError,
        lzma.LZMAError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise BadInput(f"Cannot read {name}: {error}") from None
