"""Find the header, the rows and the footer in the cells of a delimited file or a sheet."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from sweep.data.formats.data_file import DataFile, Notes, ReadOptions, how_to_give
from sweep.errors import BadInput
from sweep.wording import quoted

NumberedRows = Iterator[tuple[int, list[str]]]  # from 1, as an editor or a spreadsheet counts
_HeldRow = tuple[int, list[str], bool]  # its number, its cells, and whether it follows a blank row

ROWS_SEARCHED = 30
_ROWS_COMPARED = 5000  # with a header, for values that recur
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


def find_header(all_rows: Iterable[list[str]], options: ReadOptions, name: str) -> int:
    """Give the first row that has two of the expected names, or else the first that is no title.

    Raises `BadInput` if that could as well be another row, or if it looks like data.
    """
    below = enumerate(all_rows, 1)
    top = {
        n: row
        for n, row in islice(below, (options.header_row or 0) + ROWS_SEARCHED)
        if _filled(row)
    }
    if not top:
        raise BadInput(f"{name} is empty.")
    names = {n: options.count_names(row) for n, row in top.items()}
    likely = [n for n in top if names[n] > 1]
    first, *rest = likely or [n for n in top if names[n] or len(_filled(top[n])) > 1] or top
    if options.header_row and options.header_row not in top:
        raise BadInput(
            f"Row {options.header_row} of {name} is blank. "
            f"If the header is in row {first}, {how_to_give(header_row=first)}."
        )
    if options.header_row is not None:
        return options.header_row or min(top)
    header, no_header = top[first], how_to_give(header_row=0)
    if likely or len(_filled(header)) == 1:
        return first
    # Where names do not help, a row such as "Exported by, Anna" looks like a header too.
    stands_apart = rest and rest[0] > first + 1 and len(rest) == rest[-1] - rest[0] + 1
    named = [n for n in rest if names[n]]
    others = [top[n] for n in rest]
    if names[first]:  # which may be a class, such as "comment"
        same = next((x for x in _recurring(header, others) if options.count_names([x])), None)
    else:
        others += (row for _, row in islice(below, _ROWS_COMPARED))
        same = None if stands_apart else next(_recurring(header, others), None)
    if same:
        raise BadInput(
            f"{name} seems to have no header: row {first} looks like data, since {quoted(same)} "
            f"recurs below it. If it has none, {no_header}. "
            f"If that row is the header, {how_to_give(header_row=first)}."
        )
    has_gaps = rest and not all(map(str.strip, header[1 : len(_filled(top[rest[0]]))]))
    if not names[first] and (stands_apart or named or has_gaps):
        other = (named or rest)[0]
        raise BadInput(
            f"Cannot tell whether row {first} is the header of {name}. If it is, "
            f"{how_to_give(header_row=first)}. If row {other} is, "
            f"{how_to_give(header_row=other)}. If there is no header, {no_header}."
        )
    return first


def _recurring(header: list[str], rows: list[list[str]]) -> Iterator[str]:
    """Give the cells that a column has again, other than where the whole header recurs."""
    pairs = (pair for row in rows if row != header for pair in zip(header, row, strict=False))
    return (own for own, other in pairs if own == other and own.strip())


def table_under(
    name: str, rows: Callable[[], NumberedRows], options: ReadOptions, notes: Notes
) -> DataFile:
    """Give the table whose rows these are. The first is the header, if there is one."""
    (first, header), headed = next(rows()), options.header_row != 0
    names = [x if headed and x.strip() else f"column {n}" for n, x in enumerate(header, 1)]
    while headed and names and not header[len(names) - 1].strip():
        names.pop()
    width = len(names)
    if first > 1 and options.header_row is None:
        notes.add(f"the header is in row {first}")

    def padded(cells: list[str]) -> list[str]:
        return cells + [""] * (width - len(cells)) if options.pad_short_rows else cells

    def fitted(number: int, cells: list[str]) -> list[str]:
        """Check a row that has more or fewer fields than there are names."""
        cells = padded(cells)
        if len(cells) < width or any(cells[len(header) :]):
            has_return = any("\r" in cell.replace("\r\n", "") for cell in cells)
            raise BadInput(
                f"{name}, line {number}: {len(cells)} fields where "
                f"{'the header' if headed else 'the first row'} has {len(header)}. "
                + "It holds a lone carriage return, which ends no row in this file. "
                * has_return
                + "A field that holds the separator or a line break goes in double quotes. If the "
                "file is as it should be, see --separator, --quote and --header-row."
            )
        if _filled(cells[width:]):
            last, beyond = cells[width - 1 : width + 1]
            if beyond.strip() and (beyond[0] == " " or len(last.split()) > 2):
                raise BadInput(
                    f"{name}, line {number}: {quoted(beyond)} is in a column that has no "
                    "name. If a text has run on into it, put that text in double quotes. If it is "
                    "a column of its own, give it a name in the header."
                )
            notes.add("passed over the cells to the right of the last column that has a name")
        return cells

    def data_rows() -> Iterator[list[str]]:
        """Leave out blank rows, the header wherever it recurs, as in joined files, and a footer."""
        held: deque[_HeldRow] = deque()  # the latest rows wait here, since they may be the last
        count = blanks = 0
        after_blank = False
        for number, cells in rows():
            if not any(map(str.strip, cells)):
                after_blank = True
            elif not (headed and cells == header):
                held.append((number, cells, after_blank))
                count, blanks, after_blank = count + 1, blanks + after_blank, False
                if count > _ROWS_HELD:
                    number, cells, _ = held.popleft()
                    yield cells if len(cells) == width else fitted(number, cells)
        # A blank row means nothing if most rows have one before them.
        are_rare = blanks - 1 < (count - 1) / 2
        last = [(number, padded(cells), blank and are_rare) for number, cells, blank in held]
        if options.may_have_footer and last:
            last = _without_footer(last, count, notes)
        yield from (fitted(number, cells) for number, cells, _ in last)

    return DataFile.of_rows(name, names, data_rows, notes)


def _without_footer(last: list[_HeldRow], count: int, notes: Notes) -> list[_HeldRow]:
    """Take the longest footer off the `last` of `count` rows, and name it.

    One of its rows must sum up the table, and the others must not look like documents. With no
    blank row above it, it must begin with a total that is the number of rows.
    """
    rows = [cells for _, cells, _ in last]
    for start in range(max(len(rows) - _MOST_FOOTER_ROWS, 1), len(rows)):
        (number, opening, after_blank), above, footer = last[start], rows[:start], rows[start:]
        rows_above = count - len(footer)
        if after_blank or (_is_total(opening) and _has_row_count(opening, rows_above)):
            others = [row for row in footer if not _sums_up(row, above[-1], rows_above)]
            if others != footer and not any(_is_like_document(row, above) for row in others):
                place = f"rows {number:,} to {last[-1][0]:,}" if footer[1:] else f"row {number:,}"
                notes.add(f"left out the footer in {place}: {_shown(footer)}")
                return last[:start]
    if _is_total(rows[-1]):
        notes.add(f"kept the last row, though it may be a footer: {_shown(rows[-1:])}")
    return last


def _shown(rows: list[list[str]]) -> str:
    return quoted("; ".join(", ".join(filter(str.strip, row)) for row in rows), 80)


def _is_total(row: list[str]) -> bool:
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
        _is_total(row)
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
