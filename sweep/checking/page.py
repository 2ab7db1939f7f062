"""A page on which a person labels one text at a time. It is one file, and needs no server.

`answers.js` keeps the answers in the browser and writes the CSV, and `check.js` shows them.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from sweep.checking.class_names import NO_CLASS, safe_spellings
from sweep.pages.rendering import rendered
from sweep.spreadsheet import csv_of
from sweep.store.keys import key_of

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
    heard: Mapping[str, int] = field(default_factory=dict)  # when each checker last answered it


@dataclass(frozen=True)
class Form:
    """What a page is made from."""

    stem: str  # "check" or "next"
    option: Literal["--checked", "--fixes"]  # which takes the saved file
    identity: str  # of this folder's form. It stays while the form grows and the data changes
    data_name: str
    classes: Sequence[str]  # the page adds "none of these"
    rows: Sequence[Row]  # in the order in which they are to be labelled
    earlier: Sequence[Row] = ()  # only earlier pages asked for these. A browser may have answers
    id_column: str | None = None  # the header of `Row.own_id`
    renames: Mapping[str, str] = field(default_factory=dict)  # the label map


def check_page(form: Form) -> bytes:
    """Make the page for a form such as `check.csv` or `next.csv`."""
    has_ids = form.id_column is not None

    # The CSV's cells are written here, so that one function makes all of ours safe to open.
    def line(row: Row) -> dict[str, object]:
        return vars(row) | {"csv": _cells(row.row, row.text, *[row.own_id] * has_ids)}

    task = {
        "storage": f"noisesweep-{form.identity}",
        "edition": key_of([row.key for row in form.rows]),
        "saveAs": download_name(form.data_name, form.stem),
        "header": _cells("row", "text", *[form.id_column] * has_ids, *_ANSWER_COLUMNS),
        "choices": [
            {"label": label, "names": _names_of(label, form.renames), "csv": _cells(spelt)}
            for label, spelt in safe_spellings([*form.classes, NO_CLASS]).items()
        ],
        "rows": [*map(line, form.rows)],
        "earlier": [*map(line, form.earlier)],
    }
    return rendered(__name__, "page", task=task, form=form).encode()


def download_name(data_name: str, stem: str) -> str:
    """Name the file that a page saves, such as tickets-check-filled.csv. No browser alters it."""
    words = re.findall(r"\w+", re.sub(r"(?<=.)(\.[a-zA-Z]{2,})+$", "", data_name)[:50])
    return "-".join([*words, stem, "filled.csv"])


def _names_of(label: str, renames: Mapping[str, str]) -> list[str]:
    """Give a class's names before the label map. By these, an answer outlives a change of map."""
    names = [old for old, new in renames.items() if (new or NO_CLASS) == label]
    return names if label in renames else [label, *names]


def _cells(*values: object) -> str:
    return csv_of([values]).removesuffix("\r\n")
