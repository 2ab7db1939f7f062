"""Turn the rows under the header of a delimited file or a sheet into a table."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from sweep.data.formats.data_file import (
    DataFile,
    Notes,
    ReadOptions,
    require_few_columns,
    rows_to_tables,
)
from sweep.data.formats.footer import is_footer, is_total
from sweep.data.formats.header import HEADER_ROW, Row
from sweep.errors import BadInput
from sweep.wording import quoted

NumberedRows = Iterator[tuple[int, list[str]]]
_HeldRow = tuple[int, list[str], bool]  # its number, its cells, and whether it follows a blank row

_MOST_FOOTER_ROWS = 20
_ROWS_HELD = 2 * _MOST_FOOTER_ROWS


def table_under_header(
    name: str, header: Row, options: ReadOptions, rows: Callable[[], NumberedRows], notes: Notes
) -> DataFile:
    """Give the table that has `header`. `rows` gives each row with its number, the header first."""
    require_few_columns(name, len(header.cells))
    headed = options.header_row != 0
    names = [
        cell if headed and cell.strip() else f"column {place}"
        for place, cell in enumerate(header.cells, 1)
    ]
    while headed and names and not header.cells[len(names) - 1].strip():
        names.pop()
    shape = _RowShape(name, header, len(names), options.pad_short_rows, notes)

    def read(columns: Sequence[str]) -> Iterator[pa.Table]:
        data = _data_rows(rows(), header.cells if headed else None, shape, options.may_have_footer)
        return rows_to_tables(data, columns, [names.index(column) for column in columns])

    if header.number > 1 and options.header_row is None:
        notes.add(f"the header is in row {header.number}")
    return DataFile(name, tuple(names), read, notes=notes)


@dataclass(frozen=True)
class _RowShape:
    """What a row must be like to fit under the header."""

    name: str
    header: Row
    width: int  # up to the last column that has a name
    pad_short_rows: bool
    notes: Notes

    def padded(self, cells: list[str]) -> list[str]:
        """Add the empty fields that a short row lacks, if short rows are allowed."""
        return cells + [""] * (self.width - len(cells)) if self.pad_short_rows else cells

    def fitted(self, number: int, cells: list[str]) -> list[str]:
        """Check a row that has more or fewer fields than there are names."""
        cells = self.padded(cells)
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


def _data_rows(
    rows: NumberedRows, header: list[str] | None, shape: _RowShape, may_have_footer: bool
) -> Iterator[list[str]]:
    """Leave out blank rows, the header wherever it recurs (as in joined files), and a footer."""
    held: deque[_HeldRow] = deque()  # the latest rows wait here, since they may be the last
    count = blanks = 0
    after_blank, width = False, shape.width
    for number, cells in rows:
        if not any(map(str.strip, cells)):
            after_blank = True
        elif cells != header:
            held.append((number, cells, after_blank))
            count += 1
            blanks += after_blank
            after_blank = False
            if count > _ROWS_HELD:
                number, cells, _ = held.popleft()
                yield cells if len(cells) == width else shape.fitted(number, cells)
    last = list(held)
    if may_have_footer and last:
        # A blank row means nothing if most rows have one before them.
        last = _without_footer(last, count, shape, blanks_are_rare=blanks - 1 < (count - 1) / 2)
    yield from (shape.fitted(number, cells) for number, cells, _ in last)


def _without_footer(
    last: list[_HeldRow], count: int, shape: _RowShape, *, blanks_are_rare: bool
) -> list[_HeldRow]:
    """Take the longest footer off the `last` of `count` rows, and name it."""
    rows = [shape.padded(cells) for _, cells, _ in last]
    for start in range(max(len(rows) - _MOST_FOOTER_ROWS, 1), len(rows)):
        (number, _, after_blank), footer = last[start], rows[start:]
        after_blank = after_blank and blanks_are_rare
        if is_footer(footer, rows[:start], count - len(footer), after_blank=after_blank):
            place = f"rows {number:,} to {last[-1][0]:,}" if footer[1:] else f"row {number:,}"
            shape.notes.add(f"left out the footer in {place}: {_shown(footer)}")
            return last[:start]
    if is_total(rows[-1]):
        shape.notes.add(f"kept the last row, though it may be a footer: {_shown(rows[-1:])}")
    return last


def _shown(rows: list[list[str]]) -> str:
    return quoted("; ".join(", ".join(filter(str.strip, row)) for row in rows), 80)
