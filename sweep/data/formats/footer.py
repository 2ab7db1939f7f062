"""Tell a footer, such as totals or a count of the rows, from the last documents of a table."""

import re
from collections.abc import Sequence

_TOTAL = re.compile(
    r"(grand |sub ?)?(totals?|sum|count|average|avg|mean|median|m(in|ax)(imum)?)\.?"
    r"( [a-z ]{1,20})?:?",
    re.I,
)
_ROW_COUNT = re.compile(r"\b(rows?|records?|lines|items|entries|total|count)\b", re.I)
_THOUSANDS_MARK = re.compile(r"(?<=\d)[,. ](?=\d{3}\b)")
_MOST_CAPTION_WORDS = 3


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
