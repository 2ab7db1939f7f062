"""Read Excel and OpenDocument workbooks."""

import re
import zipfile
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import IO

from python_calamine import CalamineError, SheetVisibleEnum, load_workbook

from sweep.data.formats.compression import MOST_WHOLE_BYTES, seekable
from sweep.data.formats.data_file import DataFile, Notes, ReadOptions, how_to_give
from sweep.data.formats.table_rows import ROWS_SEARCHED, find_header, table_under
from sweep.errors import BadInput, nearest
from sweep.wording import counted

_Range = tuple[tuple[int, int], tuple[int, int]]  # the row and column of its first and last cell
_MOST_CELLS_IF_SPARSE = 2_000_000

_SPARSE = 20  # a sheet is sparse if fewer than one cell in this many is filled
_OPENDOCUMENT_TAG = re.compile(rb"<table:(?:covered-)?table-(row|cell)\b(?!-)([^<>]*)>")
_FILLED_CELL = re.compile(
    rb'<(?:\w{1,20}:)?c\s[^<>]{0,200}?\br="([A-Z]{1,3})(\d{1,9})"[^<>]{0,200}(?<!/)>'
)


@dataclass(frozen=True)
class _Sheet:
    rows: list[list[str]]  # from the sheet's first row, and from the first column that is in use
    merged: list[
        tuple[int, int, int]
    ]  # the first row, last row and column of each range, within `rows`


def open_workbook(path: Path, options: ReadOptions) -> DataFile:
    """Open the sheet that `options` names, or else the only one that has the expected columns."""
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
        or any(options.count_names(row) > 1 for row in sheet.rows[:ROWS_SEARCHED])
    ]
    if len(likely) != 1:
        raise BadInput(
            f"{path.name} has the sheets {', '.join(sheets)}. "
            f"Choose one: for example, {how_to_give(sheet=(likely or list(sheets))[0])}."
        )
    sheet, notes = sheets[likely[0]], Notes()
    header = find_header(sheet.rows, options, path.name)
    if len(sheets) > 1:
        notes.add(f'read the sheet "{likely[0]}"')
    if filled := _fill_merged(sheet, header - (options.header_row == 0)):
        notes.add(f"gave {counted(filled, 'cell')} the value of the cell that they are merged with")
    rows = sheet.rows[header - 1 :]
    return table_under(path.name, lambda: enumerate(rows, header), options, notes)


def _sheets(path: Path, wanted: str | None) -> dict[str, _Sheet]:
    """Load the sheet that is wanted, or else all that are visible and not empty."""
    spanned = _look_inside(path)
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
                ranges = sheet.merged_cell_ranges or spanned.get(book.sheet_names.index(name), [])
                merged = [(row, bottom, column - left) for (row, column), (bottom, _) in ranges]
                sheets[name] = _Sheet([[]] * top + rows, merged)
        return sheets


def _fill_merged(sheet: _Sheet, first_row: int) -> int:
    """A cell that is merged downwards holds its value for each row. Blank rows stay blank."""
    filled = 0
    for top, bottom, column in sheet.merged:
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


def _look_inside(path: Path) -> dict[int, list[_Range]]:
    """Do what calamine does not: refuse a workbook that would not fit in memory.

    Also gives the merged cells of each OpenDocument sheet, which calamine leaves out.
    """
    content = seekable(path)
    if not zipfile.is_zipfile(content):
        return {}  # the old .xls, which cannot hold more than 65,536 rows of 256 columns
    with zipfile.ZipFile(content) as archive:
        parts = [each for each in archive.infolist() if each.filename.endswith((".xml", ".bin"))]
        if sum(each.file_size for each in parts) > MOST_WHOLE_BYTES:
            most = f"{MOST_WHOLE_BYTES / 1e6:,.0f} MB"
            raise BadInput(f"{path.name} unpacks to more than {most}. Save it as CSV.")
        for part in parts:
            if part.filename == "content.xml":
                sheets = re.split(rb"<table:table\s", archive.read(part))[1:]
                return {n: _check_opendocument(path.name, x) for n, x in enumerate(sheets)}
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", part.filename):
                with archive.open(part) as sheet:
                    _check_excel(path.name, sheet)
    return {}


def _check_excel(name: str, sheet: IO[bytes]) -> None:
    columns: set[bytes] = set()
    filled = last_row = 0
    while piece := sheet.read(2**22):
        if cells := _FILLED_CELL.findall(piece + sheet.readline(1000)):
            columns.update(column for column, _ in cells)
            filled, last_row = filled + len(cells), max(last_row, *(int(row) for _, row in cells))
    _require_no_stray_cell(name, filled, last_row, max(map(_column_number, columns), default=0))


def _check_opendocument(name: str, sheet: bytes) -> list[_Range]:
    def number(attribute: bytes, tag: bytes) -> int:
        found = re.search(b"number-" + attribute + rb'="(\d{1,9})"', tag)
        return int(found[1]) if found else 1

    merged = []
    filled = last_row = last_column = bottom = right = rows = 0
    for kind, tag in map(re.Match.groups, _OPENDOCUMENT_TAG.finditer(sheet)):
        if kind == b"row":
            rows = number(b"rows-repeated", tag)
            bottom, right = bottom + rows, 0
            continue
        right += (columns := number(b"columns-repeated", tag))
        if b"value-type" in tag:
            filled, last_row, last_column = filled + rows * columns, bottom, max(last_column, right)
            if below := number(b"rows-spanned", tag) - 1:
                merged.append(((bottom - 1, right - 1), (bottom - 1 + below, right - 1)))
    _require_no_stray_cell(name, filled, last_row, last_column)
    return merged


def _require_no_stray_cell(name: str, filled: int, last_row: int, last_column: int) -> None:
    """Calamine lays a sheet out as a full grid, so a cell far from the table costs gigabytes."""
    if last_row * last_column > max(_MOST_CELLS_IF_SPARSE, _SPARSE * filled):
        raise BadInput(
            f"A sheet of {name} reaches to column {_column_letters(last_column)} and row "
            f"{last_row:,}, but only {filled:,} of its cells are filled. Delete the cells that lie "
            "far from the table, or copy the table to a new workbook."
        )


def _column_letters(number: int) -> str:
    before, last = divmod(number - 1, 26)
    return _column_letters(before) + chr(ord("A") + last) if number else ""


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)
