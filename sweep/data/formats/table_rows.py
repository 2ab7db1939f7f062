"""Find the header, the rows and the footer in the cells of a delimited file or a sheet."""

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from sweep.data.formats.data_file import (
    DataFile,
    Notes,
    ReadOptions,
    column_key,
    require_few_columns,
    rows_to_tables,
)
from sweep.errors import BadInput
from sweep.wording import quoted

ROWS_SEARCHED = 30
HEADER_ROW = "Give the header's row with --header-row N (in a study, header_row:), or 0 for none."
NumberedRows = Iterator[tuple[int, list[str]]]
_HeldRow = tuple[int, list[str], bool]  # its number, its cells, and whether it follows a blank row

_MOST_FOOTER_ROWS = 20
_ROWS_HELD = 2 * _MOST_FOOTER_ROWS
_TOTAL = re.compile(
    r"(grand |sub ?)?(totals?|sum|count|average|avg|mean|median|m(in|ax)(imum)?)\.?"
    r"( [a-z ]{1,20})?:?",
    re.I,
)
_ROW_COUNT = re.compile(r"\b(rows?|records?|lines|items|entries|total|count)\b", re.I)
_THOUSANDS_MARK = re.compile(r"(?<=\d)[,. ](?=\d{3}\b)")
_MOST_CAPTION_WORDS = 3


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


def is_footer(
    last: Sequence[list[str]], above: Sequence[list[str]], rows_above: int, *, after_blank: bool
) -> bool:
    """Whether the `last` rows are a footer. `above` holds some of the rows before them.

    One of them must sum up the table, and the others must not look like documents.
    """
    if not after_blank:
        return (
            is_total(last[0])
            and _has_row_count(last[0], rows_above)
            and is_footer(last, above, rows_above, after_blank=True)
        )
    others = [row for row in last if not _sums_up(row, above[-1], rows_above)]
    return len(others) < len(last) and not any(_is_like_document(row, above) for row in others)


def is_total(row: list[str]) -> bool:
    """Whether this row is a word such as "Total" or "Average", with only figures after it."""
    caption, *figures = _filled(row)
    return bool(_TOTAL.fullmatch(caption)) and all(map(_is_figure, figures))


def _sums_up(row: list[str], above: list[str], rows_above: int) -> bool:
    caption, *figures = _filled(row)
    is_captioned = len(caption.split()) <= _MOST_CAPTION_WORDS and all(map(_is_figure, figures))
    has_figure_under_words = any(
        _is_figure(own) and any(map(str.isalpha, other))
        for own, other in zip(row, above, strict=False)
    )
    counts_rows = _has_row_count(row, rows_above) and bool(_ROW_COUNT.search(caption))
    return (
        is_total(row)
        or (is_captioned and (has_figure_under_words or figures == [str(rows_above)]))
        or (counts_rows and len(figures) <= 1)
        or (len(row) < len(above) and not figures)  # a lone remark, such as "Made on Monday"
    )


def _is_like_document(row: list[str], above: Sequence[list[str]]) -> bool:
    """A document has a long text, or a value that its column has had before, as a label is."""
    return any(len(cell.split()) > _MOST_CAPTION_WORDS for cell in row) or any(
        own.strip() and own == theirs
        for other in above
        for own, theirs in zip(row, other, strict=False)
    )


def _has_row_count(row: list[str], rows_above: int) -> bool:
    return str(rows_above) in re.findall(r"\d+", _THOUSANDS_MARK.sub("", "|".join(row)))


def _filled(row: list[str]) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def _is_figure(cell: str) -> bool:
    return any(map(str.isdigit, cell)) and not any(map(str.isalpha, cell))
