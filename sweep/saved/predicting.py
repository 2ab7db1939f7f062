"""`predict`."""

import sys
from collections.abc import Iterator
from pathlib import Path

from sweep.corpus.columns import Columns, open_entry
from sweep.corpus.sources import joined
from sweep.display import Display
from sweep.errors import BadInput
from sweep.saved.model import SavedModel
from sweep.spreadsheet import as_csv
from sweep.store.place import Place
from sweep.study.datasets import TableEntry


def predict_file(model: Path, entry: TableEntry, out: Path | None, display: Display) -> None:
    if out and out.exists():
        raise BadInput(f"{out} would be overwritten. Delete it, or choose another name.")
    pieces = (piece.encode() for piece in _predictions(SavedModel.load(model), entry, display))
    if not out:
        sys.stdout.buffer.writelines(pieces)
        return
    try:
        with Place.at(out).writing() as stream:
            stream.writelines(pieces)
    except OSError as error:
        raise BadInput(f"Cannot write {out}: {error}") from None


def _predictions(model: SavedModel, entry: TableEntry, display: Display) -> Iterator[str]:
    """A CSV in pieces: the file's own columns, then `predicted` and `score`."""
    if not entry.text and all(map(open_entry(entry).find, model.card.text_columns)):
        entry = entry.model_copy(update={"text": model.card.text_columns})
    columns, rows = Columns.of(entry, labelled=False), 0
    display.notes(entry.name, columns.notes)
    file = columns.file
    for table in file.strings([name for name in file.columns if name not in file.nested]):
        added = model.labelled(joined(table, columns.text)).to_pandas().astype({"score": float})
        given = table.to_pandas().rename(columns={name: f"{name}_given" for name in added})
        yield as_csv(given.join(added.round(4)), header=not rows)
        rows += len(table)
    if not rows:
        raise BadInput(f"{file.name} has no rows.")
