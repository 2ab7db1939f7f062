"""The rows under the header of a delimited file or a sheet, as a table."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from sweep.data.formats.data_file import (
    DataFile,
    Notes,
    ReadOptions,
    require_few_columns,
    tables_of,
)
from sweep.data.formats.header import HEADER_ROW, Row
from sweep.errors import BadInput
from sweep.wording import quoted

NumberedRows = Iterator[tuple[int, list[str]]]

_TOTAL = re.compile(r"(grand |sub ?)?(totals?|sum|count)( [a-z ]{1,20})?:?", re.I)
_ROW_COUNT = re.compile(r"\b(rows?|records?|lines|items|entries|total|count)\b", re.I)


def under_header(
    name: str, header: Row, options: ReadOptions, rows: Callable[[], NumberedRows], notes: Notes
) -> DataFile:
    """`rows` begins with the header's own row, and gives each row with its number."""
    require_few_columns(name, len(header.cells))
    headed = options.header_row != 0
    names = [
        cell if headed and cell.strip() else f"column {place}"
        for place, cell in enumerate(header.cells, 1)
    ]
    while headed and names and not header.cells[len(names) - 1].strip():
        names.pop()
    shape = _Shape(name, header, len(names), options.pad_short_rows, notes)

    def read(columns: Sequence[str]) -> Iterator[pa.Table]:
        data = _data_rows(rows(), header.cells if headed else None, shape)
        return tables_of(data, columns, [names.index(column) for column in columns])

    if header.number > 1 and options.header_row is None:
        notes.add(f"the header is in row {header.number}")
    return DataFile(name, tuple(names), read, notes=notes)


@dataclass(frozen=True)
class _Shape:
    """What a row must be like to fit under the header."""

    name: str
    header: Row
    width: int  # up to the last column that has a name
    pad_short_rows: bool
    notes: Notes

    def fitted(self, number: int, cells: list[str]) -> list[str]:
        """Check a row that has more or fewer fields than there are names."""
        if self.pad_short_rows:
            cells = cells + [""] * (self.width - len(cells))
        if len(cells) < self.width or any(cells[len(self.header.cells) :]):
            raise BadInput(
                f"{self.name}, line {number}: {len(cells)} fields where the header has "
                f"{len(self.header.cells)}. A field that holds the separator or a line break goes "
                "in double quotes. Name another separator or quote with --separator or --quote. "
                f"Or is row {self.header.number} no header? {HEADER_ROW}"
            )
        if "".join(cells[self.width :]).strip():
            last, beyond = cells[self.width - 1 : self.width + 1]
            if beyond.strip() and (beyond[0] == " " or len(last.split()) > 2):
                raise BadInput(
                    f"{self.name}, line {number}: {quoted(beyond)} is in a column that has no "
                    "name. If a text has run on into it, put that text in double quotes. If it is "
                    "a column of its own, give it a name in the header."
                )
            self.notes.add("passed over the cells to the right of the last column that has a name")
        return cells


def _data_rows(rows: NumberedRows, header: list[str] | None, shape: _Shape) -> Iterator[list[str]]:
    """Leave out blank rows, the header wherever it recurs (as in joined files), and a footer."""
    held: list[str] = []  # a row waits here until the next one shows that it was not the last
    number = count = gaps = 0
    after_gap, in_gap, width = False, False, shape.width
    for next_number, cells in rows:
        if not any(map(str.strip, cells)):
            in_gap = True
        elif cells != header:
            if held:
                yield held if len(held) == width else shape.fitted(number, held)
                count += 1
                gaps += after_gap
            held, number, after_gap, in_gap = cells, next_number, in_gap, False
    if count and _is_footer(held, count, shape, stands_apart=after_gap and gaps < count / 2):
        shown = quoted(", ".join(filter(str.strip, held)), 80)
        shape.notes.add(f"left out the footer in row {number:,}: {shown}")
    elif held:
        yield shape.fitted(number, held)


def _is_footer(cells: list[str], rows_above: int, shape: _Shape, *, stands_apart: bool) -> bool:
    """Whether the last row holds a total or a remark on the table, and no document."""
    first, *rest = filled = [cell.strip() for cell in cells if cell.strip()]
    count = str(rows_above)
    has_count = count in re.findall(
        r"\d+", re.sub(r"(?<=\d)[,. ](?=\d{3}\b)", "", "|".join(filled))
    )
    is_total = bool(_TOTAL.fullmatch(first)) and not any(map(str.isalpha, "".join(rest)))
    if not stands_apart:
        return is_total and has_count
    is_short = len(cells) < shape.width and not shape.pad_short_rows
    names_count = rest == [count] and len(first.split()) <= 4
    words_count = has_count and len(filled) <= 2 and bool(_ROW_COUNT.search(first))
    return is_total or names_count or words_count or (is_short and not rest)
