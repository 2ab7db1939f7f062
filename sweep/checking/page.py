"""A page on which a person labels one text at a time. It is one file, and needs no server."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal

from sweep.checking.class_names import NO_CLASS, safe_spellings
from sweep.pages.rendering import rendered
from sweep.spreadsheet import csv_of

_ANSWER_COLUMNS = ("true_label", "checker", "answered_at")


@dataclass(frozen=True)
class Row:
    """A row of a form, with the answer that has been handed in for it, if any."""

    key: int  # stays the same in this folder, however the data is sorted or refreshed
    row: int  # in the data as it is now
    text: str
    own_id: str | None = None
    answer: str | None = None
    checker: str | None = None
    time: int | None = None  # in milliseconds since 1970


@dataclass(frozen=True)
class Form:
    """What a page is made from."""

    name: str  # of the same form for a spreadsheet: the page for check.csv saves check-filled.csv
    option: Literal["--checked", "--fixes"]  # which takes the saved file
    identity: str  # of this folder's form. It stays while the form grows and the data changes
    data_name: str
    classes: Sequence[str]  # the page adds "none of these"
    rows: Sequence[Row]  # in the order in which they are to be labelled
    id_column: str | None = None  # the header of `Row.own_id`


def check_page(form: Form) -> bytes:
    """Make the page for a form such as `check.csv` or `next.csv`."""
    spellings = safe_spellings([*form.classes, NO_CLASS])
    has_ids = form.id_column is not None
    # The CSV's cells are written here, so that one function makes all of ours safe to open.
    task = {
        "storage": f"noisesweep-{form.identity}",
        "saveAs": f"{PurePath(form.name).stem}-filled.csv",
        "header": _cells("row", "text", *[form.id_column] * has_ids, *_ANSWER_COLUMNS),
        "choices": [{"label": label, "csv": _cells(spelt)} for label, spelt in spellings.items()],
        "rows": [
            {
                **{name: getattr(each, name) for name in ("key", "row", "text", "answer", "time")},
                "csv": _cells(each.row, each.text, *[each.own_id] * has_ids),
                "checker": _cells(each.checker) if each.checker else "",
            }
            for each in form.rows
        ],
    }
    return rendered(__name__, "page", task=task, name=form.name, option=form.option).encode()


def _cells(*values: object) -> str:
    return csv_of([values]).removesuffix("\r\n")
