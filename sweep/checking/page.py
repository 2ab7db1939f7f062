"""A page on which a person labels one text at a time. It is one file, and needs no server."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Literal

import pandas as pd

from sweep.checking.class_names import NO_CLASS, safe_spellings
from sweep.pages.rendering import rendered
from sweep.spreadsheet import csv_of
from sweep.store.keys import key_of


def check_page(
    form: pd.DataFrame,
    classes: Sequence[str],
    *,
    name: str,
    subject: str,
    option: Literal["--checked", "--fixes"],
    answers: Mapping[int, str] | None = None,
) -> bytes:
    """Make the page for a form such as `check.csv` or `next.csv`.

    Args:
        form: The rows to label, in order. Only its columns `row` and `text` reach the page.
        classes: The labels to choose from. The page adds "none of these".
        name: The form's file name. The page for `check.csv` saves `check-filled.csv`.
        subject: What the form belongs to, such as the data's key and the seed. The browser keeps
            answers under it and `option`, so a longer form for the same subject keeps them too.
        option: The option that takes the saved file.
        answers: The labels that rows have been given already.
    """
    spellings = safe_spellings([*classes, NO_CLASS])
    pairs = zip(form["row"].tolist(), form["text"].tolist(), strict=True)
    known = answers or {}
    # The CSV's cells are written here, so that one function makes all of ours safe to open.
    task = {
        "storage": f"noisesweep-{key_of(subject, option)}",
        "saveAs": f"{PurePath(name).stem}-filled.csv",
        "choices": [{"label": label, "csv": _cells(spelt)} for label, spelt in spellings.items()],
        "rows": [
            {"row": row, "text": text, "csv": _cells(row, text), "answer": known.get(row)}
            for row, text in pairs
        ],
    }
    return rendered(__name__, "page", task=task, name=name, option=option).encode()


def _cells(*values: object) -> str:
    return csv_of([values]).removesuffix("\r\n")
