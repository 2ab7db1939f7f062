"""Which separator and which quote a delimited file uses.

DuckDB's sniffer decides, from the file's beginning. It is told what is known already: the user's
options, and the separator that the suffix .tsv or a header with the expected names implies.
Its options can fix the quote, but not say which quote to prefer, so its choice is checked.
"""

import csv
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from io import StringIO
from itertools import accumulate, islice, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sweep.data.formats.compression import as_text, content_suffix
from sweep.data.formats.data_file import ReadOptions
from sweep.data.formats.header import Row
from sweep.data.formats.open_quotes import OpenQuoteCheck

_SEPARATORS = ",\t;|"
_SAMPLE_CHARACTERS = 1_000_000
_MOST_FIELDS_SAMPLED = 2000  # in one line, since DuckDB sets memory aside for each column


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
