"""Say what was read, so that a user sees a misread before any work starts.

The sentences go into a file's notes, which a command prints with `progress.notes(name, notes)`.
`Columns.notes` names the columns, and `usable_rows` adds what was left out and this sentence.
"""

from collections.abc import Mapping

from sweep.wording import counted, quoted

_MOST_CLASSES_NAMED = 20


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
