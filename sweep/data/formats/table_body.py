"""Turn the rows under the header of a delimited file or a sheet into a table."""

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
from sweep.data.formats.footer import is_footer
from sweep.data.formats.header import HEADER_ROW, Row
from sweep.errors import BadInput
from sweep.wording import quoted

NumberedRows = Iterator[tuple[int, list[str]]]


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
    above: list[str] = []
    held: list[str] = []  # a row waits here until the next one shows that it was not the last
    number = count = blanks = 0
    after_blank, in_blank, width = False, False, shape.width
    for next_number, cells in rows:
        if not any(map(str.strip, cells)):
            in_blank = True
        elif cells != header:
            if held:
                yield held if len(held) == width else shape.fitted(number, held)
                count += 1
                blanks += after_blank
            above, held, number, after_blank, in_blank = held, cells, next_number, in_blank, False
    after_blank = after_blank and blanks < count / 2  # which means nothing if most rows have one
    if (
        may_have_footer
        and count
        and is_footer(shape.padded(held), above, count, after_blank=after_blank)
    ):
        shown = quoted(", ".join(filter(str.strip, held)), 80)
        shape.notes.add(f"left out the footer in row {number:,}: {shown}")
    elif held:
        yield shape.fitted(number, held)
