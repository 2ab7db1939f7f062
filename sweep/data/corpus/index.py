"""An index is a corpus without its texts. It is enough to choose rows, and fits in memory."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from noise.draws import Draws
from noise.forms import composed
from sweep.store.copies import Copies, find_copies
from sweep.store.fingerprints import FINGERPRINT, Fingerprints, fingerprints
from sweep.store.keys import key_of, key_of_bytes
from sweep.store.records import Part
from sweep.wording import counted

Index: TypeAlias = pd.DataFrame
"""A row for each document: `id`, `hash`, `bytes`, `label`, `split` and `has_text`.

The source's other columns follow. A blank value is a missing one.
"""


def index_of(batches: Iterable[pa.Table]) -> Index:
    """Read a source's batches, and keep all but the texts."""
    tables = [_indexed(table) for table in batches]
    nothing = pa.array([], pa.large_string())
    empty = pa.table(
        {"id": pa.array([], pa.int64())} | dict.fromkeys(("text", "label", "split"), nothing)
    )
    return pa.concat_tables(tables or [_indexed(empty)]).to_pandas()


def index_and_fingerprints(batches: Iterable[pa.Table]) -> tuple[Index, Fingerprints]:
    """Give the index, and by id what `copies_of` needs of each text."""
    prints = [np.zeros(0, FINGERPRINT)]

    def meanwhile() -> Iterator[pa.Table]:
        with ThreadPoolExecutor(1) as thread:
            for table in batches:
                taking = thread.submit(fingerprints, table["text"])
                yield table
                prints.append(taking.result())

    return index_of(meanwhile()), np.concatenate(prints)


def copies_of(
    rows: Index, prints: Fingerprints, batches: Callable[[], Iterable[pa.Table]]
) -> Copies:
    """Find the copies among these rows, which are in the order of their ids."""

    def texts_at(places: np.ndarray) -> pa.ChunkedArray:
        return pa.concat_tables(chosen_rows(batches(), rows.iloc[places]))["text"]

    return find_copies(prints[rows["id"].to_numpy()], texts_at, best_labels(rows))


def best_labels(rows: Index) -> pd.Series:
    """Prefer true labels, so that a set with real noise and its clean twin are split alike."""
    return rows["true_label"].fillna(rows["label"]) if "true_label" in rows else rows["label"]


def keep_rows(rows: Index, kept: pd.Series, reason: str, notes: list[str]) -> Index:
    """Give the rows that `kept` marks, and add a note that counts the others and gives `reason`."""
    if left_out := int((~kept).sum()):
        notes.append(f"left out {counted(left_out, 'row')} with {reason}")
    return rows[kept]


def sample(index: Index, most: int | None) -> Index:
    """Give a fixed random sample of at most `most` rows. A larger sample holds a smaller one."""
    order = np.argsort(Draws(0, "sample").uniform(index["id"].to_numpy()))
    return index.iloc[np.sort(order[:most])]


def part_of(index: Index) -> Part:
    """Describe these rows as a set in the store. Its key depends on their content alone."""
    numbers = key_of_bytes(index["id"].to_numpy().tobytes() + index["hash"].to_numpy().tobytes())
    columns = [name for name in ("label", "true_label", "input_id", "source_id") if name in index]
    key = key_of(numbers, *(index[name].fillna("").tolist() for name in columns))
    return Part(key=key, documents=len(index), megabytes=index["bytes"].sum() / 1e6)


def chosen_rows(batches: Iterable[pa.Table], chosen: Index) -> Iterator[pa.Table]:
    """Read a source's batches again, and give only the rows that are in `chosen`."""
    ids = chosen["id"].to_numpy()
    for table in batches:
        if len(table):
            first = table["id"][0].as_py()
            start, stop = np.searchsorted(ids, [first, first + len(table)])
            yield table.take(ids[start:stop] - first)


def is_filled(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Mark the values that are neither missing, nor empty, nor white space alone."""
    blank = pc.or_(pc.utf8_is_space(values), pc.equal(pc.binary_length(values), 0))
    return pc.invert(blank).fill_null(False)


def _indexed(table: pa.Table) -> pa.Table:
    hashed = texts = table["text"].fill_null("")
    if (read := composed(texts)) is not texts:  # a result depends on both forms, where they differ
        both = pc.binary_join_element_wise(texts, read, pa.scalar("\0", texts.type))
        hashed = pc.if_else(pc.equal(texts, read), texts, both)
    digests = (hashlib.sha256(x).digest()[:8] for x in hashed.cast(pa.large_binary()).to_pylist())
    return pa.table(
        {
            "id": table["id"],
            "hash": np.frombuffer(b"".join(digests), "<i8"),
            "bytes": pc.binary_length(texts),
            "split": pc.utf8_lower(pc.utf8_trim_whitespace(table["split"])),
            "has_text": is_filled(texts),
        }
        | {
            name: pc.if_else(is_filled(table[name]), table[name], None)
            for name in table.column_names
            if name not in ("id", "text", "split")
        }
    )
