"""CSV and TSV, read by the standard library."""

import csv
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from sweep.data.formats.compression import as_text
from sweep.data.formats.data_file import DataFile, ReadOptions
from sweep.data.formats.header import ROWS_SEARCHED, Row, find_header, under_header
from sweep.errors import BadInput

_LONGEST_FIELD = 2**30


def open_delimited(path: Path, options: ReadOptions) -> DataFile:
    csv.field_size_limit(_LONGEST_FIELD)
    with as_text(path, options.encoding, newline="") as file:
        lines = list(islice(file, (options.header_row or 0) + ROWS_SEARCHED))
    if lines and "\0" in lines[0]:
        raise UnicodeError  # UTF-16 without its mark
    top = [Row(n, next(csv.reader([line], **_dialect(line)))) for n, line in enumerate(lines, 1)]
    first = find_header(top, options, path.name).number

    def rows() -> Iterator[Row]:
        with as_text(path, options.encoding, newline="") as file:
            dialect, number = _dialect(lines[first - 1]), first
            reader = csv.reader(islice(file, first - 1, None), strict=True, **dialect)
            try:
                for cells in reader:
                    yield Row(number, cells)
                    number = first + reader.line_num
            except csv.Error as error:
                raise BadInput(
                    f"{path.name}, line {number}: {error}. A field that holds a quote goes in "
                    "double quotes, and its own quotes are doubled."
                ) from None

    return under_header(path.name, next(rows()), options, rows, [])


def _dialect(line: str) -> dict[str, Any]:
    """Asked of the header alone: on rows of prose, sniffers take its commas for the separator."""
    try:
        found = csv.Sniffer().sniff(line[:1000], ",;\t|")
    except csv.Error:
        return {}  # a lone column
    return {"delimiter": found.delimiter, "skipinitialspace": found.skipinitialspace}
