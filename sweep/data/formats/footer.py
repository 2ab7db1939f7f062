"""Tell a footer, such as a total or a count of the rows, from the last document of a table."""

import re

_TOTAL = re.compile(r"(grand |sub ?)?(totals?|sum|count)( [a-z ]{1,20})?:?", re.I)
_ROW_COUNT = re.compile(r"\b(rows?|records?|lines|items|entries|total|count)\b", re.I)
_THOUSANDS_MARK = re.compile(r"(?<=\d)[,. ](?=\d{3}\b)")
_MOST_CAPTION_WORDS = 3


def is_footer(last: list[str], above: list[str], rows_above: int, *, after_blank: bool) -> bool:
    """Whether the `last` row is a footer. `above` is the row before it."""
    caption, *figures = filled = [cell.strip() for cell in last if cell.strip()]
    has_row_count = str(rows_above) in re.findall(r"\d+", _THOUSANDS_MARK.sub("", "|".join(filled)))
    is_total = bool(_TOTAL.fullmatch(caption)) and all(map(_is_figure, figures))
    if not after_blank:
        return is_total and has_row_count
    is_captioned = len(caption.split()) <= _MOST_CAPTION_WORDS and all(map(_is_figure, figures))
    has_figure_under_words = any(
        _is_figure(own) and any(map(str.isalpha, other))
        for own, other in zip(last, above, strict=False)
    )
    return (
        is_total
        or (is_captioned and (has_figure_under_words or figures == [str(rows_above)]))
        or (has_row_count and len(figures) <= 1 and bool(_ROW_COUNT.search(caption)))
        or (len(last) < len(above) and not figures)  # a lone remark, such as "Made on Monday"
    )


def _is_figure(cell: str) -> bool:
    return any(map(str.isdigit, cell)) and not any(map(str.isalpha, cell))
