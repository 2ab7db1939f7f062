"""Find and open the files that a dataset's entry in a study names."""

from pathlib import Path

from sweep.data.catalogue.locations import datasets_at_hand
from sweep.data.corpus.guessing import USUAL_NAMES
from sweep.data.formats.data_file import DataFile, ReadOptions
from sweep.data.formats.huggingface import cached_files_of, open_from_hub
from sweep.data.formats.opening import files_at, open_file
from sweep.study.datasets import TableEntry


def open_entry(entry: TableEntry) -> DataFile:
    """Open the entry's table, with the entry's options for reading it."""
    if entry.huggingface:
        return open_from_hub(entry.huggingface, entry.subset)
    labels = [entry.label] if entry.label else USUAL_NAMES["label"]
    names = (*(entry.text or USUAL_NAMES["text"]), *labels)
    options = ReadOptions(
        entry.encoding, entry.header_row, entry.sheet, names, entry.separator, entry.quote
    )
    return open_file(_path(entry), options)


def files_of_entry(entry: TableEntry) -> list[Path]:
    """List the files that the entry's rows come from."""
    if entry.huggingface:
        return cached_files_of(entry.huggingface, entry.subset)
    return files_at(_path(entry))


def _path(entry: TableEntry) -> Path:
    return Path(entry.path) if entry.path else datasets_at_hand()[entry.origin]
