"""A second pass over a dataset, which streams the chosen rows into the store."""

from collections.abc import Iterable, Iterator

import pandas as pd
import pyarrow as pa

from noise.steps import as_documents
from sweep.data.corpus.index import Index, chosen_rows
from sweep.data.corpus.scan import ChosenRows, Scan, identity_of
from sweep.errors import BadInput
from sweep.store.copies import store_copies
from sweep.store.keys import key_of
from sweep.store.records import DocumentSet
from sweep.store.store import Store

SHARD_BYTES = 16 * 2**20


def ingest(scan: Scan, store: Store) -> None:
    """Store the sets that a scan chose. Raises `BadInput` if the source has changed since.

    The records are written last, so a set that was read from a changing file is never used.
    """
    written = {
        each.key: _write_shards(each, store) for each in scan.to_store if each.key not in store.sets
    }
    if key_of(*identity_of(scan.entry)) != scan.key:
        raise BadInput(f"{scan.entry.name} changed while it was being read. Run again.")
    if scan.to_store:
        rows = pd.concat(each.rows for each in scan.to_store[:2]).set_index("id")
        store_copies(rows["copy_of"], store, scan.corpus.train.key, scan.corpus.test.key)
    for key, record in written.items():
        store.sets[key] = record
    store.corpora[scan.key] = scan.corpus


def ingest_table(table: pa.Table, rows: Index, key: str, store: Store) -> None:
    """Store these `rows` of a table in memory as the set `key`, unless the store has that set."""
    store.create()
    if key not in store.sets:
        chosen = ChosenRows(key, lambda: map(pa.table, table.to_batches()), rows)
        store.sets[key] = _write_shards(chosen, store)


def _write_shards(selection: ChosenRows, store: Store) -> DocumentSet:
    """Write the chosen rows into the store as shards, and give the set's record."""
    batches = (
        _as_stored(table, selection) for table in chosen_rows(selection.batches(), selection.rows)
    )
    count = 0
    for count, shard in enumerate(shards(batches), 1):
        store.sets.shard(selection.key, count - 1).write_table(shard)
    return DocumentSet(shards=count, documents=len(selection.rows))


def _as_stored(table: pa.Table, selection: ChosenRows) -> pa.Table:
    """Give these rows with the labels that the scan chose. A test row has its true label."""
    rows = selection.rows.iloc[selection.rows["id"].searchsorted(table["id"].to_numpy())]
    columns = {name: table[name] for name in ("id", "text", "votes") if name in table.column_names}
    for name in ("label", "true_label", "input_id"):
        if name in rows:
            columns[name] = pa.array(rows[name], pa.large_string())
    if "source_id" in rows:
        columns["source_id"] = pa.array(rows["source_id"])
    return as_documents(pa.table(columns))


def shards(batches: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Join batches into tables of about `SHARD_BYTES` each."""
    held: list[pa.Table] = []
    size = 0
    for table in filter(len, batches):
        held.append(table)
        size += table.nbytes
        if size >= SHARD_BYTES:
            yield pa.concat_tables(held)
            held, size = [], 0
    if held:
        yield pa.concat_tables(held)
