"""What a corpus must be like, and what its user should be told of it."""

import re
import unicodedata

from sweep.data.corpus.index import Index
from sweep.data.formats.data_file import MULTI_LABEL
from sweep.errors import BadInput

MOST_CLASSES = 10_000
MOST_DOCUMENT_BYTES = 20_000_000

_LIST_OF_LABELS = re.compile(r"""\[(['"]).*\1,? ?\1.*\1\]""")  # as pandas writes one to CSV
_FEWEST_ROWS_TO_JUDGE = 20
_MOST_NOTED = 5


def loosely(label: str) -> str:
    """What is left of a label without its case and spacing."""
    return "".join(unicodedata.normalize("NFKC", label).casefold().split())


def check_sizes(name: str, rows: Index) -> None:
    for row in rows[rows["bytes"] > MOST_DOCUMENT_BYTES].head(1).itertuples():
        raise BadInput(
            f"Row {row.id:,} of {name} has a text of {row.bytes / 1e6:,.0f} MB. The most is "
            f"{MOST_DOCUMENT_BYTES / 1e6:.0f} MB. Cut it, or take it out."
        )


def check_labels(name: str, rows: Index, notes: list[str]) -> None:
    counts = rows["label"].value_counts().sort_index()
    if counts.empty:
        raise BadInput(f"{name} has no row with both a text and a label.")
    if listed := next(filter(_LIST_OF_LABELS.fullmatch, counts.index), None):
        raise BadInput(f"The label column of {name}, with {listed[:80]}, {MULTI_LABEL}.")
    if len(counts) == 1:
        raise BadInput(
            f'{name} has one class only, "{counts.index[0][:80]}". A classifier needs two.'
        )
    lone = counts.index[counts == 1]
    if len(lone) == len(rows) or len(lone) > max(len(rows) / 2, _FEWEST_ROWS_TO_JUDGE):
        raise BadInput(
            f"{name} has {len(counts):,} classes in {len(rows):,} rows, as a column of ids would. "
            "Is that the right label column? Name it with --label (in a study, label:)."
        )
    if len(counts) > MOST_CLASSES:
        raise BadInput(f"{name} has {len(counts):,} classes. The most is {MOST_CLASSES:,}.")

    spelt: dict[str, str] = {}
    alike = [
        f'"{other}" and "{label}" differ only in case or spacing, and are two classes'
        for label in counts.index
        if (other := spelt.setdefault(loosely(label), label)) != label
    ]
    notes += alike[:_MOST_NOTED]
    if len(alike) > _MOST_NOTED:
        notes.append(f"so do {len(alike) - _MOST_NOTED:,} more pairs")
    if len(lone):
        names = ", ".join(f'"{label[:40]}"' for label in lone[:_MOST_NOTED])
        more = f" and {len(lone) - _MOST_NOTED:,} more" if len(lone) > _MOST_NOTED else ""
        notes.append(f"one row only is labelled {names}{more}")
