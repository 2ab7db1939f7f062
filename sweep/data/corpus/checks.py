"""Refuse a corpus on which a study would make no sense, and say what was read."""

from collections.abc import Mapping

from sweep.data.corpus.index import Index
from sweep.data.corpus.labels import label_warnings
from sweep.errors import BadInput
from sweep.wording import counted, quoted

MOST_CLASSES = 10_000
MOST_DOCUMENT_BYTES = 20_000_000

_FEWEST_ROWS_TO_JUDGE = 20
_MOST_CLASSES_NAMED = 20


def check_sizes(name: str, rows: Index) -> None:
    """Raise `BadInput` if a text is longer than the limit."""
    for row in rows[rows["bytes"] > MOST_DOCUMENT_BYTES].head(1).itertuples():
        raise BadInput(
            f"Row {row.id:,} of {name} has a text of {row.bytes / 1e6:,.0f} MB. The most is "
            f"{MOST_DOCUMENT_BYTES / 1e6:.0f} MB. Cut it, or take it out."
        )


def check_labels(name: str, rows: Index, notes: list[str]) -> None:
    """Refuse labels that no classifier can learn, and add a note of those that look wrong."""
    counts = rows["label"].value_counts().sort_index()
    if counts.empty:
        raise BadInput(f"{name} has no row with both a text and a label.")
    if len(counts) == 1:
        raise BadInput(
            f"{name} has one class only, {quoted(counts.index[0], 80)}. A classifier needs two."
        )
    lone = counts.index[counts == 1]
    if len(lone) == len(rows) or len(lone) > max(len(rows) / 2, _FEWEST_ROWS_TO_JUDGE):
        raise BadInput(
            f"{name} has {len(counts):,} classes in {len(rows):,} rows, as a column of ids would. "
            "Is that the right label column? Name it with --label (in a study, label:)."
        )
    if len(counts) > MOST_CLASSES:
        raise BadInput(f"{name} has {len(counts):,} classes. The most is {MOST_CLASSES:,}.")
    notes += label_warnings(counts.to_dict())


def rows_and_classes(rows: int, classes: Mapping[str, int] | None = None) -> str:
    """Give a sentence such as `read 24 rows in 2 classes: "bug" 16, "login" 8`."""
    if not classes:
        return f"read {counted(rows, 'row')}"
    commonest = sorted(classes, key=lambda name: (-classes[name], name))
    named = ", ".join(
        f"{quoted(name)} {classes[name]:,}" for name in commonest[:_MOST_CLASSES_NAMED]
    )
    if rest := commonest[_MOST_CLASSES_NAMED:]:
        named += (
            f" and {len(rest):,} more, with {counted(sum(map(classes.__getitem__, rest)), 'row')}"
        )
    noun = "class" if len(classes) == 1 else "classes"
    return f"read {counted(rows, 'row')} in {len(classes):,} {noun}: {named}"
