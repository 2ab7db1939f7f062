"""The rows of a file that a person has filled in, each matched to its row of the data."""

import re
import unicodedata
from pathlib import Path

import pandas as pd
import pyarrow as pa

from sweep.checking.labelled_file import LabelledFile
from sweep.data.formats.data_file import DataFile, NotText, ReadOptions
from sweep.data.formats.opening import open_file
from sweep.errors import BadInput

_COLUMNS = ("row", "text", "label", "true_label")
_ROW = re.compile(r"(\d{1,3}(?:[,.\s]\d{3})+|\d{1,12})(?:[.,]0{1,2})?")  # 1234, 1,234 or 1234.0
_LETTERS_COMPARED = 200
_FEWEST_LETTERS = 12  # a spreadsheet may have taken a shorter text for a number or a date


def open_answers(path: Path, *answer_columns: str) -> DataFile:
    """Open a file that must have the column `row` and one of `answer_columns`."""
    try:
        file = open_file(
            path, ReadOptions(names=_COLUMNS, pad_short_rows=True, may_have_footer=False)
        )
        for _ in file.batches(file.columns[:1]):
            pass
    except NotText:
        raise BadInput(f'{path.name} is not UTF-8. Save it as "CSV UTF-8", or as .xlsx.') from None
    if not file.find("row") or not any(map(file.find, answer_columns)):
        raise BadInput(
            f"{file.name} needs the columns row and {' or '.join(answer_columns)}. "
            f"Its columns: {', '.join(file.columns)[:300]}."
        )
    return file


def answer_rows(file: DataFile, data: LabelledFile, *answer_columns: str) -> pd.DataFrame:
    """Read `answer_columns` as they were typed, by the data's row numbers. A blank cell is ""."""
    roles = ["row", "text", *answer_columns]
    found = {name: role for role in roles if (name := file.find(role))}
    tables = list(file.strings(list(found)))
    cells = pa.concat_tables(tables).to_pandas() if tables else pd.DataFrame()
    cells = cells.rename(columns=found).reindex(columns=roles).astype("str").fillna("")
    cells = cells.where(cells.apply(lambda column: column.str.strip() != ""), "")
    cells = cells[(cells.drop(columns="text") != "").any(axis=1)]
    texts = data.texts.tolist()
    rows = []
    for typed, text in zip(cells["row"], cells["text"], strict=True):
        if not (number := _ROW.fullmatch(typed.strip())):
            raise BadInput(f'{file.name} has "{typed[:40]}" for the number of a row.')
        rows.append(row := int(re.sub(r"\D", "", number[1])))
        if row >= len(texts):
            raise BadInput(
                f"{file.name} has a row {row}, and {data.name} ends at {len(texts) - 1}."
            )
        if not _is_same_text(text, texts[row]):
            raise BadInput(
                f"The text of row {row} in {file.name} is not that of {data.name}. Has the "
                "data changed, or was one column sorted without the others?"
            )
    return cells[list(answer_columns)].set_axis(pd.Index(rows, dtype=int))


def _is_same_text(shown: str, own: str) -> bool:
    """Compare only letters. Saving in a code page turns those that it lacks into question marks."""
    if shown == own or not shown:
        return True

    def letters(text: str) -> str:
        kept = filter(str.isalpha, unicodedata.normalize("NFC", text[: 10 * _LETTERS_COMPARED]))
        return "".join(each for each in kept if each.isascii() or "?" not in shown).casefold()

    ours, theirs = letters(own)[:_LETTERS_COMPARED], letters(shown)[:_LETTERS_COMPARED]
    return len(ours) < _FEWEST_LETTERS or ours == theirs
