"""Refuse a workbook that would not fit in memory, before it is loaded.

The library lays a sheet out as a full grid, so one stray cell far from the table costs gigabytes.
"""

import re
import zipfile
from functools import reduce
from pathlib import Path
from typing import IO

from sweep.data.formats.compression import MOST_WHOLE_BYTES, seekable
from sweep.errors import BadInput

MOST_CELLS_IF_SPARSE = 2_000_000

_SPARSE = 20  # a sheet is sparse if fewer than one cell in this many is filled
_FILLED_CELL = re.compile(
    rb'<(?:\w{1,20}:)?c\s[^<>]{0,200}?\br="([A-Z]{1,3})(\d{1,9})"[^<>]{0,200}(?<!/)>'
)


def require_modest_size(path: Path) -> None:
    """Raise `BadInput` if a workbook unpacks to too much, or has a cell far from its table."""
    content = seekable(path)
    if not zipfile.is_zipfile(content):
        return  # the old .xls, which cannot hold more than 65,536 rows of 256 columns
    with zipfile.ZipFile(content) as archive:
        parts = [each for each in archive.infolist() if each.filename.endswith((".xml", ".bin"))]
        if sum(each.file_size for each in parts) > MOST_WHOLE_BYTES:
            most = f"{MOST_WHOLE_BYTES / 1e6:,.0f} MB"
            raise BadInput(f"{path.name} unpacks to more than {most}. Save it as CSV.")
        for part in parts:
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", part.filename):
                with archive.open(part) as sheet:
                    _require_no_stray_cell(path.name, sheet)


def _require_no_stray_cell(name: str, sheet: IO[bytes]) -> None:
    columns: set[bytes] = set()
    filled = last_row = 0
    while piece := sheet.read(2**22):
        if cells := _FILLED_CELL.findall(piece + sheet.readline(1000)):
            columns.update(column for column, _ in cells)
            filled, last_row = filled + len(cells), max(last_row, *(int(row) for _, row in cells))
    last_column = max(columns, key=_column_number, default=b"")
    if last_row * _column_number(last_column) > max(MOST_CELLS_IF_SPARSE, _SPARSE * filled):
        raise BadInput(
            f"A sheet of {name} reaches to column {last_column.decode()} and row {last_row:,}, but "
            f"only {filled:,} of its cells are filled. Delete the cells that lie far from the "
            "table, or copy the table to a new workbook."
        )


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)
