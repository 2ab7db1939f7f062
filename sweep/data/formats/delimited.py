"""Read CSV and TSV files, with the separator and the quote that `dialect.py` finds."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from io import StringIO
from itertools import accumulate, islice, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sweep.data.formats.compression import MOST_LINE_BYTES, as_text, content_suffix
from sweep.data.formats.data_file import DataFile, Notes, ReadOptions
from sweep.data.formats.table_rows import (
    ROWS_SEARCHED,
    NumberedRows,
    Row,
    find_header,
    table_under_header,
)
from sweep.errors import BadInput

_SEARCHED_OF_A_LINE = 200_000
_NO_QUOTES = "If quotes are only part of the texts, give --quote none (in a study, quote: none)."
_SEPARATORS = ",\t;|"
_SAMPLE_CHARACTERS = 1_000_000
_MOST_FIELDS_SAMPLED = 2000  # in one line, since DuckDB sets memory aside for each column
_ROWS_COMPARED = 200
_LONGEST_CLASS = 200  # characters


def open_delimited(path: Path, options: ReadOptions) -> DataFile:
    """Open a CSV or TSV file. A row that cannot be read raises `BadInput`, which names its line."""
    csv.field_size_limit(MOST_LINE_BYTES)
    with as_text(path, options.encoding, newline="") as file:
        lines = islice(file, (options.header_row or 0) + ROWS_SEARCHED)
        top = [line[:_SEARCHED_OF_A_LINE] for line in lines]
    if top and "\0" in top[0]:
        raise UnicodeError  # UTF-16 without its mark
    dialect = dialect_of(path, top, options)
    first = find_header(dialect.rows_of(top), options, path.name).number
    if options.header_row == 0:  # the first text may begin with a line break
        first = next(
            number
            for number, line in enumerate(top, 1)
            if line.strip(f"{dialect.separator} \t\r\n")
        )
    separators = top[first - 1].count(dialect.separator)
    spaced = 0 < separators == top[first - 1].count(f"{dialect.separator} ")  # as in "text, label"

    def rows(check: OpenQuoteCheck | None = None) -> NumberedRows:
        with as_text(path, options.encoding, newline="") as file:
            reader = dialect.reader(
                islice(file, first - 1, None), strict=True, skipinitialspace=spaced
            )
            number = first
            try:
                for cells in reader:
                    following = first + reader.line_num
                    if following > number + 1 and check and check.hides_rows(cells):
                        raise BadInput(
                            f"{path.name}, line {number}: a quote opens here and closes in line "
                            f"{following - 1}, but these lines look like rows of their own. "
                            f"{_NO_QUOTES} If they are one text, give --quote '{dialect.quote}'."
                        )
                    yield number, cells
                    number = following
            except csv.Error as error:
                raise BadInput(f"{path.name}, line {number}: {_explain_csv_error(error)}") from None

    header = Row(*next(rows()))
    check = None if options.quote else OpenQuoteCheck((x for _, x in rows()), dialect.separator)
    notes = Notes()
    if dialect.quote != '"' and not options.quote:
        notes.add(
            f"took {dialect.quote} for the quote"
            if dialect.quote
            else "took quotes to be part of the texts"
        )
    return table_under_header(path.name, header, options, lambda: rows(check), notes)


def _explain_csv_error(error: csv.Error) -> str:
    if "field limit" in str(error):
        return f"a field is longer than {MOST_LINE_BYTES / 1e6:.0f} MB. Cut it, or close its quote."
    return (
        f"{error}. A field that holds a quote goes in double quotes, and its own quotes are "
        f"doubled. {_NO_QUOTES}"
    )


@dataclass(frozen=True)
class Dialect:
    """The separator and the quote of a delimited file."""

    separator: str
    quote: str  # empty where quotes are part of the texts

    def reader(self, lines: Iterable[str], **settings: Any) -> Any:
        """Give the standard library's CSV reader for these lines."""
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote or None,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            **settings,
        )

    def rows_of(self, lines: Iterable[str]) -> list[Row]:
        """Split each line by itself, so that a stray quote in a title cannot hide the header."""
        return [
            Row(number, next(self.reader([line], skipinitialspace=True)))
            for number, line in enumerate(lines, 1)
        ]


def dialect_of(path: Path, first_lines: list[str], options: ReadOptions) -> Dialect:
    """Find the dialect of a file. What `options` names is taken as it is."""
    skipped = max((options.header_row or 0) - 1, 0)
    separator = options.separator or _implied_separator(path, first_lines[skipped:], options)
    quote = "" if options.quote == "none" else options.quote
    if separator and quote is not None:
        return Dialect(separator, quote)
    sample = _sample(path, options.encoding, skipped)
    found = _sniff(sample, separator)
    return Dialect(found.separator, _confirmed_quote(found, sample) if quote is None else quote)


def _sniff(sample: str, separator: str | None) -> Dialect:
    # Rows that do not fit are tolerated here, so that the reader can name their lines later.
    query = (
        "SELECT Delimiter, Quote FROM sniff_csv($path, all_varchar=true, comment='', "
        f"null_padding=true, ignore_errors=true{', delim=$separator' if separator else ''})"
    )
    with TemporaryDirectory() as folder, _duckdb().cursor() as cursor:
        (path := Path(folder, "sample")).write_text(sample, "utf-8", "replace")
        known = {"separator": separator} if separator else {}
        [(sniffed, quote)] = cursor.execute(query, {"path": str(path), **known}).fetchall()
    return Dialect(separator or sniffed, quote.replace("(empty)", ""))


@cache
def _duckdb() -> Any:
    import duckdb  # only here, since the other formats need not wait for it

    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    return duckdb.connect(config={"threads": 1, **offline})


def _confirmed_quote(found: Dialect, sample: str) -> str:
    """The double quote is the standard, so any other reading needs evidence in the sample."""
    separator = re.escape(found.separator)
    field_start = f"(?<![^{separator}\n])"
    # A text may merely stand between apostrophes. Real quotes guard something, or every field.
    if found.quote == "'" and re.search(f"^'|{field_start}'[^'\n]*({separator}|'')", sample):
        return "'"
    # Texts seldom hold a tab or a bar, so many such files are written with no quoting at all.
    if found.separator in "\t|" and re.search(f'{field_start}"', sample):
        rows = list(Dialect(found.separator, '"').reader(StringIO(sample)))
        if not found.quote or any(map(OpenQuoteCheck(rows, found.separator).hides_rows, rows)):
            return ""
    return '"'


def _implied_separator(path: Path, lines: list[str], options: ReadOptions) -> str | None:
    if content_suffix(path) == ".tsv" and any("\t" in line for line in lines):
        return "\t"
    if options.header_row == 0:
        return None
    # The header has two of the expected names, or else it is the first line and has one.
    lines = [line for line in lines if line.strip()]
    for candidates, fewest_names in ((lines, 2), (lines[:1], 1)):
        for line, separator in product(candidates, _SEPARATORS):
            if (
                Dialect(separator, '"').rows_of([line])[0].count_names(options.names)
                >= fewest_names
            ):
                return separator
    return None


def _sample(path: Path, encoding: str | None, skipped: int) -> str:
    """Give the file's beginning. It ends outside double quotes, if it can."""
    with as_text(path, encoding) as file:
        next(islice(file, skipped, skipped), None)
        text = file.read(_SAMPLE_CHARACTERS)
    lines = [x for x in StringIO(text) if max(map(x.count, _SEPARATORS)) < _MOST_FIELDS_SAMPLED]
    if len(text) == _SAMPLE_CHARACTERS:
        quotes = accumulate(line.count('"') for line in lines[:-1])
        ends = [end for end, count in enumerate(quotes, 1) if count % 2 == 0]
        lines = lines[: ends[-1]] if ends and ends[-1] > len(lines) / 10 else lines[:-1]
    return "".join(lines)


class OpenQuoteCheck:
    """Tells swallowed rows from one text of several lines, by comparing with the first rows."""

    def __init__(self, rows: Iterable[list[str]], separator: str) -> None:
        first_rows = [
            [cell[:_LONGEST_CLASS] for cell in cells]
            for cells in islice(filter(any, rows), _ROWS_COMPARED)
        ]
        self._separator = separator
        self._width = Counter(map(len, first_rows or [[]])).most_common(1)[0][0]
        counts = Counter(
            (place, cell)
            for cells in first_rows
            for place, cell in enumerate(cells[: self._width])
            if cell.strip() and len(cell) < _LONGEST_CLASS
        )
        self._classes = defaultdict(set)  # of each column, the values that recur
        for (place, cell), count in counts.items():
            if count > 1:
                self._classes[place].add(cell)

    def hides_rows(self, cells: list[str]) -> bool:
        """Whether each line of this row has all the fields of a row, and most have a class."""
        rows = []
        for line in filter(str.strip, io.StringIO(self._separator.join(cells), newline="")):
            rows.append(line.rstrip("\r\n").split(self._separator))
            if len(rows[-1]) != self._width:
                return False
        return (len(rows) > 1 and self._width > 1) and any(
            sum(row[place] in known for row in rows) > len(rows) / 2
            for place, known in self._classes.items()
        )
