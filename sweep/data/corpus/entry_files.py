"""From a dataset's entry in a study to its files."""

from pathlib import Path

from sweep.data.catalogue.locations import datasets_at_hand
from sweep.data.corpus.guessing import USUAL_NAMES
from sweep.data.formats.data_file import DataFile, ReadOptions
from sweep.data.formats.huggingface import files_of_named, open_named
from sweep.data.formats.opening import files_of, open_file
from sweep.study.datasets import TableEntry


def open_entry(entry: TableEntry) -> DataFile:
    if entry.huggingface:
        return open_named(entry.huggingface, entry.subset)
    labels = [entry.label] if entry.label else USUAL_NAMES["label"]
    names = (*(entry.text or USUAL_NAMES["text"]), *labels)
    options = ReadOptions(
        entry.encoding, entry.header_row, entry.sheet, names, entry.separator, entry.quote
    )
    return open_file(_path(entry), options)


def files_of_entry(entry: TableEntry) -> list[Path]:
    if entry.huggingface:
        return files_of_named(entry.huggingface, entry.subset)
    return files_of(_path(entry))


def _path(entry: TableEntry) -> Path:
    return Path(entry.path) if entry.path else datasets_at_hand()[entry.origin]
