"""Read CSV and TSV files, with the separator and the quote that `dialect.py` finds."""

import csv
from itertools import islice
from pathlib import Path

from sweep.data.formats.compression import MOST_LINE_BYTES, as_text
from sweep.data.formats.data_file import DataFile, Notes, ReadOptions
from sweep.data.formats.dialect import dialect_of
from sweep.data.formats.header import ROWS_SEARCHED, Row, find_header
from sweep.data.formats.open_quotes import OpenQuoteCheck
from sweep.data.formats.table_body import NumberedRows, table_under_header
from sweep.errors import BadInput

_SEARCHED_OF_A_LINE = 200_000
_NO_QUOTES = "If quotes are only part of the texts, give --quote none (in a study, quote: none)."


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
