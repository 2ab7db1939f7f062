"""From numbered rows of cells, in a CSV or a sheet, to a table under its header."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa

from sweep.data.formats.data_file import DataFile, ReadOptions, column_key, tables_of
from sweep.errors import BadInput

ROWS_SEARCHED = 30
HEADER_ROW = "Give the header's row with --header-row N (in a study, header_row:), or 0 for none."


class Row(NamedTuple):
    number: int  # from 1, as an editor or a spreadsheet shows it
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    def count_of(self, names: Sequence[str]) -> int:
        return len({*map(column_key, names)} & {*map(column_key, self.cells)})


def find_header(top: Sequence[Row], options: ReadOptions, name: str) -> Row:
    """The first row that has two of the expected names, or else the first that is no title."""
    rows = [row for row in top if row.filled]
    if not rows:
        raise BadInput(f"{name} is empty.")
    if options.header_row is not None:
        given = next((row for row in rows if options.header_row in (0, row.number)), None)
        if not given:
            raise BadInput(f"Row {options.header_row} of {name} is blank. {HEADER_ROW}")
        return given
    if named := next((row for row in rows if row.count_of(options.names) > 1), None):
        return named
    first, *rest = [row for row in rows if row.filled > 1 or row.count_of(options.names)] or rows
    if first.count_of(options.names) or first.filled == 1:
        return first
    # Where names do not help, a row such as "Exported by, Anna" looks like a header too.
    stands_apart = (
        rest
        and rest[0].number > first.number + 1
        and len(rest) == rest[-1].number - rest[0].number + 1
    )
    has_gaps = any(not cell.strip() for cell in first.cells[1 : rest[0].filled if rest else 0])
    if stands_apart or has_gaps or any(row.count_of(options.names) for row in rest):
        raise BadInput(
            f"Cannot tell whether row {first.number} is the header of {name}. {HEADER_ROW}"
        )
    return first


def under_header(
    name: str,
    header: Row,
    options: ReadOptions,
    rows: Callable[[], Iterator[Row]],
    notes: list[str],
) -> DataFile:
    """`rows` begins with the header's own. It is no data where it recurs, as in joined files."""
    headed = options.header_row != 0
    names = [
        cell if headed and cell.strip() else f"column {place}"
        for place, cell in enumerate(header.cells, 1)
    ]
    while headed and not header.cells[len(names) - 1].strip():
        names.pop()

    def data() -> Iterator[list[str]]:
        for number, cells in rows():
            if any(map(str.strip, cells)) and not (headed and cells == header.cells):
                if options.pad_short_rows:
                    cells = cells + [""] * (len(names) - len(cells))
                if len(cells) < len(names) or any(cells[len(header.cells) :]):
                    raise BadInput(
                        f"{name}, line {number}: {len(cells)} fields where the header has "
                        f"{len(header.cells)}. A field that holds the separator or a line break "
                        f"goes in double quotes. Or is row {header.number} no header? {HEADER_ROW}"
                    )
                yield cells

    def read(columns: Sequence[str]) -> Iterator[pa.Table]:
        places = [names.index(column) for column in columns]
        return tables_of(([cells[at] for at in places] for cells in data()), columns)

    if header.number > 1 and options.header_row is None:
        notes = [*notes, f"the header is in row {header.number}"]
    return DataFile(name, tuple(names), read, notes=tuple(notes))
