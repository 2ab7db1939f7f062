"""CSV that is safe to open in a spreadsheet."""

import re

import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def as_csv(table: pd.DataFrame, header: bool = True) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    guarded = table.astype(object).map(inert).rename(columns=inert)
    # Only a field that holds a character of the line ending is sure to be quoted.
    return str(guarded.to_csv(index=False, header=header, lineterminator="\r\n"))


def for_excel(table: pd.DataFrame) -> bytes:
    """Excel takes a file for UTF-8 only by its mark, which plain ASCII does not need."""
    text = as_csv(table)
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def inert(value: object) -> object:
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value
