"""Where a dataset entry's rows come from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sweep.catalogue.locations import BUILT_IN, datasets_at_hand, parts_of
from sweep.corpus import docstrings
from sweep.corpus.files import DataFile, open_file
from sweep.corpus.index import chosen_rows, index_of, sample
from sweep.errors import BadInput
from sweep.store.keys import key_of, key_of_file
from sweep.study.entries import DatasetEntry


@dataclass(frozen=True)
class Source:
    fingerprint: Callable[[], str]  # changes with the rows, and is far quicker than reading them
    _tables: Callable[[], Iterator[pa.Table]]

    def batches(self) -> Iterator[pa.Table]:
        """Tables of `id`, the row's number, and `text`, `label` and `split`, which may be null."""
        first = 0
        for table in self._tables():
            columns = {"id": pa.array(np.arange(first, first + len(table)))}
            for name in ("text", "label", "split"):
                values = table[name] if name in table.column_names else pa.nulls(len(table))
                columns[name] = values.cast(pa.large_string())
            yield pa.table(columns)
            first += len(table)


def source_of(entry: DatasetEntry, *, labelled: bool = True) -> Source:
    source = _as_distributed(entry, labelled)
    return _without(entry.remove, source) if entry.remove else source


def _as_distributed(entry: DatasetEntry, labelled: bool) -> Source:
    if parts := parts_of(entry):
        return _composed(parts)
    if entry.path:
        return _file(Path(entry.path), entry, labelled)
    if entry.origin == BUILT_IN:
        return Source(docstrings.fingerprint, lambda: iter([docstrings.docstrings()]))
    return _file(datasets_at_hand()[entry.origin], entry, labelled)


def required_column(file: DataFile, wanted: str, role: str) -> str:
    if found := file.find(wanted):
        return found
    if not file.columns:
        raise BadInput(f"{file.path.name} is empty.")
    raise BadInput(
        f'{file.path.name} has no column "{wanted}". Its columns: {", ".join(file.columns)[:300]}. '
        f'Name the right one with "{role}:" in the study, or with --{role} on the command line. '
        "A header must be the first row."
    )


def _file(path: Path, entry: DatasetEntry, labelled: bool) -> Source:
    def tables() -> Iterator[pa.Table]:
        file = open_file(path)
        columns = {"text": required_column(file, entry.text, "text")}
        if labelled:
            columns["label"] = required_column(file, entry.label, "label")
            if columns["label"] == columns["text"]:
                raise BadInput(f'{entry.name}: "{entry.text}" cannot be both text and label.')
            if (split := file.find("split")) and split not in columns.values():
                columns["split"] = split
        for table in file.batches(list(columns.values())):
            yield pa.table({role: table[name] for role, name in columns.items()})

    def fingerprint() -> str:
        if not path.is_file():
            open_file(path)  # which says what is wrong
        return key_of(key_of_file(path), entry.text, entry.label)

    return Source(fingerprint, tables)


def _composed(parts: tuple[DatasetEntry, ...]) -> Source:
    sources = [(part, source_of(part, labelled=False)) for part in parts]

    def tables() -> Iterator[pa.Table]:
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
    pattern = "[" + "".join(rf"\x{{{ord(each):x}}}" for each in sorted(set(characters))) + "]"

    def tables() -> Iterator[pa.Table]:
        for table in source.batches():
            texts = pc.replace_substring_regex(table["text"], pattern, "")
            yield table.drop_columns("text").append_column("text", texts)

    return Source(lambda: key_of(source.fingerprint(), pattern), tables)
