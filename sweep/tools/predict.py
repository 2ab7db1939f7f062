"""`predict`: a user's file, labelled by a saved model."""

import math
import sys
from collections.abc import Iterator
from pathlib import Path

from sweep.data.corpus.checks import rows_and_classes
from sweep.data.corpus.columns import Columns
from sweep.errors import BadInput
from sweep.models.model_format import SavedModel, count_blank, on_blank_texts
from sweep.models.texts import reading_columns
from sweep.progress import Progress, Silent
from sweep.spreadsheet import as_csv
from sweep.store.path import StorePath
from sweep.study.datasets import TableEntry
from sweep.study.text_columns import joined
from sweep.wording import counted


def predict_file(
    model: Path,
    entry: TableEntry,
    out: Path | None,
    progress: Progress,
    precision: float | None = None,
) -> tuple[str, ...]:
    """Write the file with its predictions, and give the columns that held its texts."""
    saved = SavedModel.load(model)
    columns = Columns.of(reading_columns(saved.card.text_columns, entry), labelled=False)
    if out and out.exists() and not _is_all_held_back(out, saved, columns):
        raise BadInput(f"{out} would be overwritten. Delete it, or choose another name.")
    least = None if precision is None else saved.least_score(precision, progress.warn)
    pieces = _predictions(saved, entry.name, columns, least, progress)
    _write((piece.encode() for piece in pieces), out)
    return columns.text


def _is_all_held_back(out: Path, model: SavedModel, columns: Columns) -> bool:
    """Whether `out` is just what this model writes when it routes no text, and so is no loss."""
    if not (model.calibration and out.is_file()):
        return False
    pieces = map(str.encode, _predictions(model, "", columns, math.inf, Silent()))
    with out.open("rb") as stream:
        return all(stream.read(len(piece)) == piece for piece in pieces) and not stream.read(1)


def _write(pieces: Iterator[bytes], out: Path | None) -> None:
    if not out:
        sys.stdout.buffer.writelines(pieces)
        return
    try:
        with StorePath.at(out).writing() as stream:
            stream.writelines(pieces)
    except OSError as error:
        raise BadInput(f"Cannot write {out}: {error}") from None


def _predictions(
    model: SavedModel, name: str, columns: Columns, least_score: float | None, progress: Progress
) -> Iterator[str]:
    """A CSV in pieces: the file's own columns, then those that the model gives."""
    file = columns.file
    if not (count := sum(map(len, file.batches(columns.text)))):
        raise BadInput(f"{file.name} has no rows.")
    progress.notes(name, [*columns.notes, rows_and_classes(count)])
    rows = blank = routed = 0
    for table in file.strings([name for name in file.columns if name not in file.nested]):
        texts = joined(table, columns.text)
        added = model.labelled(texts, least_score=least_score).to_pandas().astype({"score": float})
        given = table.to_pandas().rename(columns={name: f"{name}_given" for name in added})
        yield as_csv(given.join(added.round(4)), header=not rows)
        rows, blank = rows + len(table), blank + count_blank(texts)
        routed += added["predicted"].count()
    if least_score is not None:
        progress.note(
            f"Routed {routed:,} of {counted(rows, 'text')}, and held back {rows - routed:,}."
        )
    elif blank:
        progress.warn(on_blank_texts(blank))
