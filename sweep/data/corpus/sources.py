"""Stream a dataset's rows from where they are: a file, a test file beside it, or parts."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from noise.forms import composed
from sweep.data.catalogue.locations import BUILT_IN, parts_of
from sweep.data.corpus import docstrings
from sweep.data.corpus.columns import USUAL_NAMES, Columns, files_of_entry, open_entry
from sweep.data.corpus.index import chosen_rows, index_of, sample
from sweep.data.corpus.labels import nfc_labels
from sweep.data.formats.data_file import column_key, explain_read_errors
from sweep.errors import BadInput
from sweep.store.keys import key_of_file
from sweep.study.datasets import DatasetEntry, TableEntry
from sweep.study.text_columns import joined, without

Tables = Iterator[pa.Table]

_ALWAYS = ("text", "label", "split")
_TEXT = pa.large_string()


@dataclass(frozen=True)
class Source:
    """A dataset's rows as a stream, whether they come from one file, two files or several parts."""

    fingerprint: Callable[[], object]  # changes with the rows, and is far quicker to get than they
    _tables: Callable[[], Tables]
    columns: Callable[[], Columns | None] = lambda: None
    test_notes: Callable[[], list[str]] = list  # on a test file, once it has been read

    def batches(self) -> Tables:
        """Read tables of `id` (the row's number), `text`, `label` and `split`.

        Any value but `id` may be null. A file may add the columns `true_label`, `input_id`,
        `split_by_date` and `split_by_group`.
        """
        first = 0
        for table in self._tables():
            columns = {"id": pa.array(np.arange(first, first + len(table)))}
            for name in dict.fromkeys([*_ALWAYS, *table.column_names]):
                values = table[name] if name in table.column_names else pa.nulls(len(table))
                values = values.cast(_TEXT)
                columns[name] = nfc_labels(values) if name.endswith(("label", "group")) else values
            yield pa.table(columns)
            first += len(table)


def source_of(entry: DatasetEntry, *, labelled: bool = True, break_ties: bool = False) -> Source:
    """Give a dataset's rows, without reading them yet. With `labelled` false they need no label."""
    source = _original_source(entry, labelled, break_ties)
    if entry.test:
        source = _with_test(source, entry)
    if entry.test_text:
        noisy = _file_source(entry.model_copy(update={"text": entry.test_text}), labelled)
        source = _with_test_text(source, noisy)
    return _without_characters(entry.remove, source) if entry.remove else source


def _original_source(entry: DatasetEntry, labelled: bool, break_ties: bool) -> Source:
    if parts := parts_of(entry):
        return _composition(parts)
    if entry.is_named and entry.origin == BUILT_IN:
        return Source(docstrings.fingerprint, lambda: iter([docstrings.docstrings()]))
    return _file_source(entry, labelled, break_ties)


def _file_source(entry: TableEntry, labelled: bool, break_ties: bool = False) -> Source:
    columns = cache(lambda: Columns.of(entry, labelled=labelled, break_ties=break_ties))

    def tables() -> Tables:
        chosen = columns()
        roles = {"label": chosen.label, **chosen.others} if labelled and chosen.label else {}
        for table in chosen.file.strings([*chosen.text, *roles.values()]):
            named = {"input_id" if role == "id" else role: table[x] for role, x in roles.items()}
            yield pa.table({"text": joined(table, chosen.text), **named})

    def fingerprint() -> object:
        files = files_of_entry(entry)
        root = os.path.commonpath(files) if files else ""  # within a folder, names are data too
        with explain_read_errors(entry.name):
            content = [(str(file.relative_to(root)), key_of_file(file)) for file in files]
        return content, entry.reading

    return Source(fingerprint, tables, columns)


def _with_test(train: Source, entry: DatasetEntry) -> Source:
    """The test file's rows follow the others. Its labels are taken to be true."""

    @cache
    def test() -> Source:
        return _file_source(entry_of_test_file(entry, train.columns()), labelled=True)

    def tables() -> Tables:
        for split, source in (("train", train), ("test", test())):
            for table in source.batches():
                columns = {name: table[name] for name in table.column_names if name != "id"}
                columns["split"] = pa.repeat(split, len(table))
                if entry.true_label:
                    columns.setdefault("true_label", table["label"])
                if entry.id or (entry.test and entry.test.id):
                    columns.setdefault("input_id", pa.nulls(len(table)))
                yield pa.table(dict(sorted(columns.items())))

    def fingerprint() -> object:
        assert entry.test
        return train.fingerprint(), _file_source(entry.test, labelled=True).fingerprint()

    def test_notes() -> list[str]:
        columns = test().columns()
        return [f"in the test file, {note}" for note in columns.notes] if columns else []

    return Source(fingerprint, tables, train.columns, test_notes)


def _with_test_text(source: Source, other: Source) -> Source:
    """The rows that are not marked for training take the texts of `other`, which has the same."""

    def tables() -> Tables:
        for table, others in zip(source.batches(), other.batches(), strict=True):
            is_trained_on = pc.is_in(table["split"], pa.array(["train", "training"], _TEXT))
            texts = pc.if_else(is_trained_on, table["text"], others["text"])
            yield table.drop_columns(["id", "text"]).append_column("text", texts)

    def fingerprint() -> object:
        return {"train": source.fingerprint(), "test_text": other.fingerprint()}

    return replace(source, fingerprint=fingerprint, _tables=tables)


def _composition(parts: tuple[DatasetEntry, ...]) -> Source:
    sources = [(part, source_of(part, labelled=False)) for part in parts]

    def tables() -> Tables:
        for part, source in sources:
            batches = source.batches()
            if part.limit:
                index = index_of(source.batches())
                batches = chosen_rows(batches, sample(index[index["has_text"]], part.limit))
            for table in batches:
                yield pa.table({"text": table["text"], "label": pa.repeat(part.name, len(table))})

    return Source(lambda: [(x.name, x.limit, own.fingerprint()) for x, own in sources], tables)


def _without_characters(characters: str, source: Source) -> Source:
    def tables() -> Tables:
        for table in source.batches():
            texts = without(characters, composed(table["text"]))
            yield table.drop_columns(["id", "text"]).append_column("text", texts)

    return replace(source, fingerprint=lambda: (source.fingerprint(), characters), _tables=tables)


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
        *map(column_key, [*(test.text or ()), *test.label_columns]),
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
