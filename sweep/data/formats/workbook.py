"""Excel and OpenDocument workbooks."""

from pathlib import Path

from python_calamine import CalamineError, SheetVisibleEnum, load_workbook

from sweep.data.formats.compression import seekable
from sweep.data.formats.data_file import DataFile, ReadOptions
from sweep.data.formats.header import ROWS_SEARCHED, Row, find_header, under_header
from sweep.errors import BadInput, nearest


def open_workbook(path: Path, options: ReadOptions) -> DataFile:
    try:
        sheets = _sheets(path, options.sheet)
    except CalamineError as error:
        raise BadInput(f"Cannot read {path.name} as a workbook: {error}") from None
    if not sheets:
        raise BadInput(f"{path.name} is empty.")
    likely = [
        name
        for name, rows in sheets.items()
        if len(sheets) == 1 or any(row.count_of(options.names) > 1 for row in rows[:ROWS_SEARCHED])
    ]
    if len(likely) != 1:
        raise BadInput(
            f"{path.name} has the sheets {', '.join(sheets)}. "
            "Choose one with --sheet (in a study, sheet:)."
        )
    rows = sheets[likely[0]]
    header = find_header(rows[: (options.header_row or 0) + ROWS_SEARCHED], options, path.name)
    notes = [f'read the sheet "{likely[0]}"'] if len(sheets) > 1 else []
    return under_header(path.name, header, options, lambda: iter(rows[header.number - 1 :]), notes)


def _sheets(path: Path, wanted: str | None) -> dict[str, list[Row]]:
    """The one that is wanted, or else all that are visible and not empty."""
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
                top = sheet.start[0]
                rows: list[list[str]] = [[]] * top + [
                    list(map(_as_typed, cells)) for cells in sheet.to_python()
                ]
                sheets[name] = [Row(number, cells) for number, cells in enumerate(rows, 1)]
        return sheets


def _as_typed(value: object) -> str:
    """A workbook keeps 7 as 7.0, and a carriage return as _x000D_."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).replace("_x000D_", "\r")
