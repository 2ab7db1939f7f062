"""Read Excel and OpenDocument workbooks."""

from dataclasses import dataclass
from pathlib import Path

from python_calamine import CalamineError, SheetVisibleEnum, load_workbook

from sweep.data.formats.compression import seekable
from sweep.data.formats.data_file import DataFile, Notes, ReadOptions
from sweep.data.formats.header import ROWS_SEARCHED, Row, find_header
from sweep.data.formats.table_body import table_under_header
from sweep.data.formats.workbook_size import require_modest_size
from sweep.errors import BadInput, nearest
from sweep.wording import counted

Place = tuple[int, int]  # a row and a column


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
