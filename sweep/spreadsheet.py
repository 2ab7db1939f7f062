"""CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable

import pandas as pd

from sweep.wording import inert


def csv_of(rows: Iterable[Iterable[object]]) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    csv.writer(file := io.StringIO()).writerows(map(inert, row) for row in rows)
    return file.getvalue()


def as_csv(table: pd.DataFrame, header: bool = True) -> str:
    rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
    return csv_of([table.columns, *rows] if header else rows)


def for_excel(table: pd.DataFrame) -> bytes:
    """Excel takes a file for UTF-8 only by its mark, which plain ASCII does not need."""
    text = as_csv(table)
    return text.encode("ascii" if text.isascii() else "utf-8-sig")
