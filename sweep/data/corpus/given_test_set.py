"""How a test file is read: like the training file, wherever it does not say otherwise."""

from pathlib import Path
from typing import Any

from sweep.data.corpus.columns import Columns
from sweep.data.corpus.entry_files import open_entry
from sweep.data.corpus.guessing import USUAL_NAMES
from sweep.data.formats.data_file import column_key
from sweep.errors import BadInput
from sweep.study.datasets import DatasetEntry, TableEntry


def entry_of_test_file(entry: DatasetEntry, train: Columns | None) -> TableEntry:
    """Give `entry.test` with the options and the columns of the training file."""
    assert entry.test
    alike = Path(entry.path or "").suffix.lower() == Path(entry.test.path or "").suffix.lower()
    test = _with_keys_of(entry, entry.test, "label_map", *["separator", "quote"] * alike)
    with_options = _with_keys_of(entry, test, "encoding", "header_row", "sheet")
    if with_options != test and not _reads_as_it_is(test, train, entry):
        test = with_options
    return _with_columns(test, train)


def _with_keys_of(entry: DatasetEntry, test: TableEntry, *keys: str) -> TableEntry:
    return test.model_copy(update={x: getattr(entry, x) for x in keys if getattr(test, x) is None})


def _reads_as_it_is(test: TableEntry, train: Columns | None, entry: DatasetEntry) -> bool:
    """Whether the test file is clean, so that the training file's options would only harm it."""
    try:
        columns = Columns.of(_with_columns(test, train), labelled=True)
        for _ in columns.file.batches(columns.text):
            pass
    except BadInput:
        return False
    # Any first row can pass for a header, so beside a file without one it needs a known name.
    known = {
        *USUAL_NAMES["text"],
        *USUAL_NAMES["label"],
        *map(column_key, [*(test.text or ()), test.label or ""]),
    }
    return entry.header_row != 0 or bool(known & {*map(column_key, columns.file.columns)})


def _with_columns(test: TableEntry, train: Columns | None) -> TableEntry:
    if not train or test.text or test.label:
        return test
    there = {*map(column_key, open_entry(test).columns)}
    labels = (train.others.get("true_label"), train.label)
    same: dict[str, Any] = {
        "label": next((x for x in labels if x and column_key(x) in there), None)
    }
    if there >= {*map(column_key, train.text)}:
        same["text"] = train.text
    return test.model_copy(update=same)
