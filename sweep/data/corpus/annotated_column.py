"""Find the column that people filled in, where an export mixes it with imported columns.

Label Studio's CSV and JSON-MIN do not mark it, so the rows have to show it.
"""

from collections.abc import Collection

from sweep.data.corpus.guessing import USUAL_NAMES, ColumnGuesser, option_for
from sweep.data.formats.data_file import DataFile, column_key
from sweep.data.labelling.tools import Export, records_of
from sweep.errors import BadInput
from sweep.wording import first_few, quoted

_USUAL_QUESTIONS = (*USUAL_NAMES["label"], "choice", "choices", "taxonomy", "rating")


def annotated_column(
    file: DataFile, export: Export, guesser: ColumnGuesser, taken: Collection[str | None]
) -> str:
    """Give the column of people's answers. Raises `BadInput` if it could as well be another."""
    suited = {*guesser.class_columns(), *file.nested} - {"given_label"}  # which `repair` adds
    candidates = [
        name
        for name in file.columns
        if name not in taken and (name in suited or column_key(name) in _USUAL_QUESTIONS)
    ]
    imported, disputed = _evidence(file, export, candidates)
    possible = [x for x in candidates if x in (disputed or {*candidates} - imported)]
    if not possible:
        label = guesser.guess("label", taken)
        if label in imported:
            file.notes.add(f"{quoted(label)} is filled in rows that nobody annotated, and is kept")
        return label
    likely = [name for name in possible if column_key(name) in _USUAL_QUESTIONS] or possible
    if len(likely) > 1:
        raise BadInput(
            f"{file.name} does not show which of {first_few(likely, 20)} people filled in, and "
            f"which was imported into {export.tool}. Choose one with {option_for('label')}."
        )
    if others := [name for name in possible if name not in likely]:
        file.notes.add(
            f"the export does not show whether people filled in {quoted(likely[0])} or "
            f"{first_few(others)}. To take another, name it with {option_for('label')}"
        )
    if passed_over := sorted(x for x in imported if column_key(x) in _USUAL_QUESTIONS):
        file.notes.add(
            f"took {first_few(passed_over)} to be imported: rows that nobody annotated have it"
        )
    return likely[0]


def _evidence(file: DataFile, export: Export, columns: list[str]) -> tuple[set[str], set[str]]:
    """Give the columns that are filled without an annotation, and those that differ in an item."""
    assert export.item
    assert export.annotation
    imported, disputed = set[str](), set[str]()
    first_values: dict[str | None, dict[str, str | None]] = {}
    for record in records_of(file, [export.item, export.annotation, *columns]):
        if not record[export.annotation]:
            imported.update(name for name in columns if record[name])
        elif record[export.item]:
            first = first_values.setdefault(record[export.item], record)
            disputed.update(name for name in columns if record[name] != first[name])
    return imported, disputed - imported
