"""Where a dataset entry's rows come from."""

import os
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sweep.data.catalogue.locations import BUILT_IN, parts_of
from sweep.data.corpus import docstrings
from sweep.data.corpus.columns import Columns, files_of_entry, open_entry
from sweep.data.corpus.index import chosen_rows, index_of, sample
from sweep.data.formats.data_file import column_key, explain_read_errors
from sweep.store.keys import key_of, key_of_file
from sweep.study.datasets import DatasetEntry, TableEntry
from sweep.study.text_columns import joined, without

Tables = Iterator[pa.Table]

_ALWAYS = ("text", "label", "split")
_TEXT = pa.large_string()


@dataclass(frozen=True)
class Source:
    fingerprint: Callable[[], str]  # changes with the rows, and is far quicker than reading them
    _tables: Callable[[], Tables]
    columns: Callable[[], Columns | None] = lambda: None

    def batches(self) -> Tables:
        """Tables of `id`, the row's number, then `text`, `label` and `split`, which may be null.

        A file may add `true_label`, `input_id`, `split_by_date` and `split_by_group`.
        """
        first = 0
        for table in self._tables():
            columns = {"id": pa.array(np.arange(first, first + len(table)))}
            for name in dict.fromkeys([*_ALWAYS, *table.column_names]):
                values = table[name] if name in table.column_names else pa.nulls(len(table))
                values = values.cast(_TEXT)
                columns[name] = composed(values) if name.endswith("label") else values
            yield pa.table(columns)
            first += len(table)


def source_of(entry: DatasetEntry, *, labelled: bool = True) -> Source:
    source = _as_distributed(entry, labelled)
    if entry.test:
        source = _with_test(source, entry)
    return _without(entry.remove, source) if entry.remove else source


def composed(labels: pa.ChunkedArray) -> pa.ChunkedArray:
    """An é is one class, whether it is stored as one code point or, as macOS does, as two."""
    names = labels.unique().drop_null()
    normal = pa.array([unicodedata.normalize("NFC", name) for name in names.to_pylist()], _TEXT)
    return normal.take(pc.index_in(labels, names))


def _as_distributed(entry: DatasetEntry, labelled: bool) -> Source:
    if parts := parts_of(entry):
        return _composition(parts)
    if entry.is_named and entry.origin == BUILT_IN:
        return Source(docstrings.fingerprint, lambda: iter([docstrings.docstrings()]))
    return _file(entry, labelled)


def _file(entry: TableEntry, labelled: bool) -> Source:
    columns = cache(lambda: Columns.of(entry, labelled=labelled))

    def tables() -> Tables:
        chosen = columns()
        roles = {"label": chosen.label, **chosen.others} if labelled and chosen.label else {}
        for table in chosen.file.strings([*chosen.text, *roles.values()]):
            named = {"input_id" if role == "id" else role: table[x] for role, x in roles.items()}
            yield pa.table({"text": joined(table, chosen.text), **named})

    def fingerprint() -> str:
        files = files_of_entry(entry)
        root = os.path.commonpath(files) if files else ""  # within a folder, names are data too
        with explain_read_errors(entry.name):
            content = [(str(file.relative_to(root)), key_of_file(file)) for file in files]
        return key_of(content, entry.model_dump(include=TableEntry.READING))

    return Source(fingerprint, tables, columns)


def _with_test(train: Source, entry: DatasetEntry) -> Source:
    """The test file's rows follow the others. Its labels are taken to be true."""

    @cache
    def test() -> Source:
        assert entry.test
        own, same = train.columns(), dict[str, object]()
        if own and not entry.test.text and not entry.test.label:
            there = {*map(column_key, open_entry(entry.test).columns)}
            same |= {"text": own.text} if there >= {*map(column_key, own.text)} else {}
            labels = (own.others.get("true_label"), own.label)
            same |= {"label": next((x for x in labels if x and column_key(x) in there), None)}
        return _file(entry.test.model_copy(update=same), labelled=True)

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

    def fingerprint() -> str:
        assert entry.test
        return key_of(train.fingerprint(), _file(entry.test, labelled=True).fingerprint())

    return Source(fingerprint, tables, train.columns)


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

    def fingerprint() -> str:
        return key_of([(part.name, part.limit, source.fingerprint()) for part, source in sources])

    return Source(fingerprint, tables)


def _without(characters: str, source: Source) -> Source:
    def tables() -> Tables:
        for table in source.batches():
            texts = without(characters, table["text"])
            yield table.drop_columns(["id", "text"]).append_column("text", texts)

    return Source(lambda: key_of(source.fingerprint(), sorted(characters)), tables, source.columns)
