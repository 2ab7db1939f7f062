"""Find which row of a delimited file or a sheet is its header."""

from collections.abc import Sequence
from typing import NamedTuple

from sweep.data.formats.data_file import ReadOptions, column_key
from sweep.errors import BadInput

ROWS_SEARCHED = 30
HEADER_ROW = "Give the header's row with --header-row N (in a study, header_row:), or 0 for none."


class Row(NamedTuple):
    """One of the first rows of a file, any of which may be the header."""

    number: int  # from 1, as an editor or a spreadsheet shows it
    cells: list[str]

    @property
    def filled(self) -> int:
        """The number of cells that are not blank."""
        return sum(bool(cell.strip()) for cell in self.cells)

    def count_names(self, names: Sequence[str]) -> int:
        """Count how many of these column names are among the cells."""
        return len({*map(column_key, names)} & {*map(column_key, self.cells)})


def find_header(top: Sequence[Row], options: ReadOptions, name: str) -> Row:
    """Give the first row that has two of the expected names, or else the first that is no title.

    Raises `BadInput` if that could as well be another row.
    """
    rows = [row for row in top if row.filled]
    if not rows:
        raise BadInput(f"{name} is empty.")
    if options.header_row is not None:
        given = next((row for row in rows if options.header_row in (0, row.number)), None)
        if not given:
            raise BadInput(f"Row {options.header_row} of {name} is blank. {HEADER_ROW}")
        return given
    if named := next((row for row in rows if row.count_names(options.names) > 1), None):
        return named
    first, *rest = [row for row in rows if row.filled > 1 or row.count_names(options.names)] or rows
    if first.count_names(options.names) or first.filled == 1:
        return first
    # Where names do not help, a row such as "Exported by, Anna" looks like a header too.
    stands_apart = (
        rest
        and rest[0].number > first.number + 1
        and len(rest) == rest[-1].number - rest[0].number + 1
    )
    has_gaps = any(not cell.strip() for cell in first.cells[1 : rest[0].filled if rest else 0])
    if stands_apart or has_gaps or any(row.count_names(options.names) for row in rest):
        raise BadInput(
            f"Cannot tell whether row {first.number} is the header of {name}. {HEADER_ROW}"
        )
    return first
