"""Read CSV and TSV files.

DuckDB's sniffer finds a separator or a quote that the file leaves open. The standard library reads
the rows, since a footer is known by the blank row above it, and DuckDB's reader drops those.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sweep.data.formats.compression import MOST_IN_A_LINE, content_suffix, lines_of
from sweep.data.formats.data_file import DataFile, Notes, ReadOptions, how_to_give, not_text
from sweep.data.formats.table_rows import ROWS_SEARCHED, NumberedRows, find_header, table_under
from sweep.errors import BadInput

_SEPARATORS = ",\t;|"
_SAMPLE_CHARACTERS = 1_000_000
_SAMPLED_OF_A_LINE = 200_000
_MOST_FIELDS_SNIFFED = 2000  # in one line, since DuckDB sets memory aside for each column
_ROWS_COMPARED = 200
_LONGEST_CLASS = 200  # characters
_ESCAPE = "\udfff"  # half a character, which no decoded text holds
_NO_QUOTES = f"If quotes are only part of the texts, {how_to_give(quote='none')}."


def open_delimited(path: Path, options: ReadOptions) -> DataFile:
    """Open a CSV or TSV file. A row that cannot be read raises `BadInput`, which names its line."""
    csv.field_size_limit(MOST_IN_A_LINE)
    top = _first_lines(path, options)
    separator, quote = _dialect(path, top[max((options.header_row or 0) - 1, 0) :], options)
    # Each line is split by itself, so that a stray quote in a title cannot hide the header.
    first = find_header((_cells(line, separator, quote) for line in top), options, path.name)
    if options.header_row == 0:  # the first text may begin with a line break
        first = next(n for n, line in enumerate(top, 1) if line.strip(f"{separator} \t\r\n"))
    header = top[first - 1]
    spaced = 0 < header.count(separator) == header.count(f"{separator} ")  # as in "text, label"

    def rows(quote: str) -> NumberedRows:
        lines = islice(lines_of(path, options.encoding), first - 1, None)
        reader = _reader(lines, separator, quote, strict=True, skipinitialspace=spaced)
        number = first
        try:
            for cells in reader:
                following = first + reader.line_num
                if following > number + 1 and _hides_rows(cells, separator, recurring):
                    raise BadInput(
                        f"{path.name}, line {number}: a quote opens here and closes in line "
                        f"{following - 1}, but these lines look like rows of their own. "
                        f"{_NO_QUOTES} If they are one text, {how_to_give(quote=quote)}."
                    )
                yield number, cells
                number = following
        except csv.Error as error:
            raise BadInput(f"{path.name}, line {number}: {_explain_csv_error(error)}") from None

    recurring = _recurring_values(
        [] if options.quote else _reader(top[first - 1 :], separator, quote)
    )
    # Texts seldom hold a tab or a bar, so many such files are written with no quoting at all.
    has_quoted_header = options.header_row != 0 and header.startswith('"')
    if separator in "\t|" and not (options.quote or has_quoted_header):
        try:
            all(number < len(top) for number, _ in rows(quote))
        except BadInput:
            quote = ""
    notes = Notes()
    if quote != '"' and not options.quote:
        notes.add("took ' for the quote" if quote else "took quotes to be part of the texts")
    return table_under(path.name, lambda: rows(quote), options, notes)


def _first_lines(path: Path, options: ReadOptions) -> list[str]:
    top, size = [], 0
    for line in lines_of(path, options.encoding):
        top.append(line[:_SAMPLED_OF_A_LINE])
        size += len(line)
        if size > _SAMPLE_CHARACTERS and len(top) > (options.header_row or 0) + ROWS_SEARCHED:
            break
    if top and "\0" in top[0]:  # UTF-16 without its mark
        raise not_text(path.name, "utf-8", "utf-16-be" if top[0][0] == "\0" else "utf-16-le")
    return top


def _reader(lines: Iterable[str], separator: str, quote: str, **settings: Any) -> Any:
    quoting: Any = {"quotechar": quote} if quote else {"quoting": csv.QUOTE_NONE}
    return csv.reader(
        _returns_escaped(lines), delimiter=separator, escapechar=_ESCAPE, **quoting, **settings
    )


def _returns_escaped(lines: Iterable[str]) -> Iterator[str]:
    """The reader would end a row at a carriage return in a text, which pandas does not quote."""
    for line in lines:
        if "\r" in line and "\r" in (body := line.rstrip("\r\n")):
            line = body.replace("\r", f"{_ESCAPE}\r") + (line[len(body) :] or "\n")
        yield line


def _cells(line: str, separator: str, quote: str) -> list[str]:
    return next(_reader([line], separator, quote, skipinitialspace=True))


def _explain_csv_error(error: csv.Error) -> str:
    if "field limit" in str(error):
        return f"a field is longer than {MOST_IN_A_LINE / 1e6:.0f} MB. Cut it, or close its quote."
    return (
        f"{error}. A field that holds a quote goes in double quotes, and its own quotes are "
        f"doubled. {_NO_QUOTES}"
    )


# The separator and the quote


def _dialect(path: Path, lines: list[str], options: ReadOptions) -> tuple[str, str]:
    """Give the separator and the quote, which is empty where quotes are part of the texts."""
    separator = options.separator or _implied_separator(path, lines[:ROWS_SEARCHED], options)
    separator = separator or _sniffed("Delimiter", lines)
    if options.quote:
        return separator, options.quote.replace("none", "")
    # The sniffer takes any text between apostrophes for quoted. Real quotes guard something.
    between = re.escape(separator)
    guarding = re.compile(f"(^|{between})'[^']*({between}|'')")
    opens = bool(lines) and lines[0].startswith("'")  # as where every field is quoted
    may_be_single = opens or any("'" in line and guarding.search(line) for line in lines)
    is_single = may_be_single and _sniffed("Quote", lines, delim=separator) == "'"
    return separator, "'" if is_single else '"'


def _implied_separator(path: Path, lines: list[str], options: ReadOptions) -> str | None:
    """The sniffer knows nothing of names, and would prefer commas that every text has."""
    if content_suffix(path) == ".tsv" and any("\t" in line for line in lines):
        return "\t"
    # The header has two of the expected names, or else it is the first line and has one.
    lines = [line for line in lines if line.strip() and options.header_row != 0]
    for candidates, fewest_names in ((lines, 2), (lines[:1], 1)):
        for line, separator in product(candidates, _SEPARATORS):
            if options.count_names(_cells(line, separator, '"')) >= fewest_names:
                return separator
    return None


def _sniffed(what: str, lines: list[str], **known: str) -> str:
    # Rows that do not fit are tolerated here, so that the reader can name their lines later.
    settings = "all_varchar=true, comment='', null_padding=true, ignore_errors=true"
    settings += "".join(f", {name}=${name}" for name in known)
    narrow = (x for x in lines if max(map(x.count, _SEPARATORS)) < _MOST_FIELDS_SNIFFED)
    text = "".join(line.rstrip("\r\n").replace("\r", " ") + "\n" for line in narrow)
    with TemporaryDirectory() as folder, _duckdb().cursor() as cursor:
        (sample := Path(folder, "sample")).write_text(text, "utf-8", "replace")
        query = f"SELECT {what} FROM sniff_csv($path, {settings})"
        return str(cursor.execute(query, {"path": str(sample), **known}).fetchall()[0][0])


@cache
def _duckdb() -> Any:
    import duckdb  # only here, since most files need not wait for it

    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    return duckdb.connect(config={"threads": 1, **offline})


# A quote that a text opens and does not close joins the rows below it into one, up to the next
# quote. That is valid CSV, so no library reports it.


def _recurring_values(all_rows: Iterable[list[str]]) -> list[set[str]]:
    """Give the values that recur in each column of the first rows, as classes do."""
    rows = [*islice(filter(any, all_rows), _ROWS_COMPARED)] or [[]]
    width = Counter(map(len, rows)).most_common(1)[0][0]
    columns = (Counter(row[n] for row in rows if n < len(row)) for n in range(width))
    return [
        {x for x, count in column.items() if count > 1 and x.strip() and len(x) < _LONGEST_CLASS}
        for column in columns
    ]


def _hides_rows(cells: list[str], separator: str, recurring: list[set[str]]) -> bool:
    """Whether each line of this row has all the fields of a row, and most have a class."""
    rows = []
    for line in re.finditer(r"[^\r\n]+", separator.join(cells)):
        if line[0].strip():
            rows.append(line[0].split(separator))
            if len(rows[-1]) != len(recurring):
                return False
    return (len(rows) > 1 and len(recurring) > 1) and any(
        sum(row[place] in known for row in rows) > len(rows) / 2
        for place, known in enumerate(recurring)
    )
