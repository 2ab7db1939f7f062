"""Read Excel and OpenDocument workbooks."""

import re
import zipfile
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import IO

from python_calamine import CalamineError, SheetVisibleEnum, load_workbook

from sweep.data.formats.compression import MOST_WHOLE_BYTES, seekable
from sweep.data.formats.data_file import DataFile, Notes, ReadOptions
from sweep.data.formats.table_rows import ROWS_SEARCHED, Row, find_header, table_under_header
from sweep.errors import BadInput, nearest
from sweep.wording import counted

Place = tuple[int, int]  # a row and a column
MOST_CELLS_IF_SPARSE = 2_000_000

_SPARSE = 20  # a sheet is sparse if fewer than one cell in this many is filled
_FILLED_CELL = re.compile(
    rb'<(?:\w{1,20}:)?c\s[^<>]{0,200}?\br="([A-Z]{1,3})(\d{1,9})"[^<>]{0,200}(?<!/)>'
)


@dataclass(frozen=True)
class _Sheet:
    rows: list[list[str]]  # from the sheet's first row, and from the first column that is in use
    merged: list[tuple[Place, Place]]  # the first and the last cell of each range, within `rows`

    def top(self, count: int) -> list[Row]:
        return [Row(number, cells) for number, cells in enumerate(self.rows[:count], 1)]


def open_workbook(path: Path, options: ReadOptions) -> DataFile:
    """Open the sheet that `options` names, or else the only one that has the expected columns."""
    require_modest_size(path)
    try:
        sheets = _sheets(path, options.sheet)
    except CalamineError as error:
        raise BadInput(f"Cannot read {path.name} as a workbook: {error}") from None
    if not sheets:
        raise BadInput(f"{path.name} is empty.")
    likely = [
        name
        for name, sheet in sheets.items()
        if len(sheets) == 1
        or any(row.count_names(options.names) > 1 for row in sheet.top(ROWS_SEARCHED))
    ]
    if len(likely) != 1:
        raise BadInput(
            f"{path.name} has the sheets {', '.join(sheets)}. "
            "Choose one with --sheet (in a study, sheet:)."
        )
    sheet, notes = sheets[likely[0]], Notes()
    header = find_header(sheet.top((options.header_row or 0) + ROWS_SEARCHED), options, path.name)
    if len(sheets) > 1:
        notes.add(f'read the sheet "{likely[0]}"')
    if filled := _fill_merged(sheet, header.number - (options.header_row == 0)):
        notes.add(f"gave {counted(filled, 'cell')} the value of the cell that they are merged with")
    rows = sheet.rows[header.number - 1 :]
    return table_under_header(
        path.name, header, options, lambda: enumerate(rows, header.number), notes
    )


def _sheets(path: Path, wanted: str | None) -> dict[str, _Sheet]:
    """Load the sheet that is wanted, or else all that are visible and not empty."""
    with load_workbook(seekable(path)) as book:
        if wanted and wanted not in book.sheet_names:
            raise BadInput(
                f'{path.name} has no sheet "{wanted}". {nearest(wanted, book.sheet_names)}'
            )
        shown = [
            each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible
        ]
        sheets = {}
        for name in [wanted] if wanted else shown:
            sheet = book.get_sheet_by_name(name)
            if sheet.start:
                top, left = sheet.start
                rows = [list(map(_as_typed, cells)) for cells in sheet.to_python()]
                merged = [
                    ((first[0], first[1] - left), (last[0], last[1] - left))
                    for first, last in sheet.merged_cell_ranges or ()
                ]
                sheets[name] = _Sheet([[]] * top + rows, merged)
        return sheets


def _fill_merged(sheet: _Sheet, first_row: int) -> int:
    """A cell that is merged downwards holds its value for each row. Blank rows stay blank."""
    filled = 0
    for (top, column), (bottom, _) in sheet.merged:
        if first_row <= top < len(sheet.rows) and 0 <= column < len(sheet.rows[top]):
            for cells in sheet.rows[top + 1 : bottom + 1]:
                if any(cells) and not cells[column] and sheet.rows[top][column]:
                    cells[column] = sheet.rows[top][column]
                    filled += 1
    return filled


def _as_typed(value: object) -> str:
    """A workbook keeps 7 as 7.0, and a carriage return as _x000D_."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).replace("_x000D_", "\r")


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
