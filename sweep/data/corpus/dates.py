"""Read a column of dates, and find the newest rows."""

import pandas as pd

from sweep.errors import BadInput
from sweep.study.datasets import DatasetEntry
from sweep.wording import quoted

# Dates that pass for numbers, but do not sort as numbers do.
_NOT_NUMBERS = {
    "%m.%Y": r"\d\d?\.(19|20)\d\d?",  # a spreadsheet drops the last zero of 01.2020
    "%m.%y": r"(0\d|1[0-2])\.\d\d",
    "%m%Y": r"(0?[1-9]|1[0-2])(19|20)\d\d",
    "%d%m%Y": r"[0-3]?\d[0-3]\d(19|20)\d\d",
    "%Y.%m": r"(19|20)\d\d\.([1-9]|1[0-2])",
}


def rows_of_newest_dates(
    typed: pd.Series, entry: DatasetEntry, share: float, notes: list[str]
) -> pd.Series:
    """Mark this share of the rows, and note their dates. Rows of one date stay together."""
    rank = _dates(typed.str.strip(), entry).rank()
    newest = rank > min((1 - share) * len(rank) + 0.5, rank.max() - 0.5)
    if newest.any():
        first, last = typed[rank[newest].idxmin()], typed[rank.idxmax()]
        notes.append(f"the test rows are dated from {quoted(first)} to {quoted(last)}")
    return newest


def _dates(typed: pd.Series, entry: DatasetEntry) -> pd.Series:
    if not entry.date_format and (numbers := pd.to_numeric(typed, errors="coerce")).notna().all():
        if form := _form_that_is_no_number(typed):
            raise BadInput(
                f"{entry.name}: dates such as {quoted(typed.iloc[0])} would be sorted wrongly as "
                f"numbers. {_how_to_give(form)}"
            )
        return numbers  # years, or Unix times
    try:
        dates = pd.to_datetime(
            typed, format=entry.date_format or "ISO8601", errors="coerce", utc=True
        )
    except ValueError as error:
        raise BadInput(f"{entry.name}: date_format: {error}.") from None
    if dates.isna().any():
        raise BadInput(
            f'{entry.name}: cannot read "{typed[dates.isna()].iloc[0][:60]}" as a date like '
            f"{entry.date_format or '2024-01-31'}. {_how_to_give('%d/%m/%Y')}"
        )
    return dates


def _form_that_is_no_number(typed: pd.Series) -> str | None:
    """Give the form that all these dates have, unless it orders them as their numbers do."""
    values = typed.drop_duplicates()
    for form, pattern in _NOT_NUMBERS.items():
        if values.str.fullmatch(pattern).all():
            dates = pd.to_datetime(values, format=form, errors="coerce")
            return None if dates.rank().equals(pd.to_numeric(values).rank()) else form
    return None


def _how_to_give(form: str) -> str:
    return f'Give the form with --date-format (in a study, date_format:), such as "{form}".'
