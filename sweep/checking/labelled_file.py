"""The file that is audited or repaired. Every table here is by row, which counts from 0."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from sweep.data.corpus.columns import Columns, likely_id
from sweep.data.corpus.index import Index, index_of, part_of
from sweep.data.corpus.ingest import ingest_table
from sweep.data.corpus.labels import nfc_labels
from sweep.data.corpus.scan import usable_rows
from sweep.data.corpus.sources import source_of
from sweep.data.corpus.votes import Votes
from sweep.data.formats.data_file import as_strings
from sweep.errors import BadInput
from sweep.store.copies import copies_among
from sweep.store.identity import key_of_labels, text_identities
from sweep.store.keys import key_of, key_of_bytes
from sweep.store.records import Corpus
from sweep.store.store import Store
from sweep.study.datasets import DatasetEntry


@dataclass(frozen=True)
class LabelledFile:
    """A user's file in memory. A row is usable if it has a text and a label."""

    entry: DatasetEntry
    columns: Columns
    table: pa.Table  # every row: `id`, which is its number in the file, `text`, and perhaps `votes`
    index: Index  # every row, with `copy_of`, a number that the copies of a text share
    own_ids: pd.Series | None  # named as the user's column is
    notes: tuple[str, ...]
    # The store has each row under a number that follows from its content, so that sorting the file
    # changes no fold and no key. It also has the `asked` rows that lack a label, to predict them.
    numbers: pd.Series
    asked: pd.Index
    trusted: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["text", "label"]))

    @classmethod
    def read(cls, entry: DatasetEntry) -> "LabelledFile":
        """Read and validate the file. Raises `BadInput` if no classifier can be trained on it."""
        source = source_of(entry, break_ties=True)
        columns, batches = source.columns(), list(source.batches())
        assert columns
        notes = list(columns.notes)
        index = index_of(batches)[["id", "hash", "bytes", "label", "has_text"]]
        usable = usable_rows(entry.name, index, notes).index
        table = pa.concat_tables(batches).select(["id", "text"])
        rows = index[index["has_text"]]
        copies = copies_among(table["text"].take(rows.index.to_numpy()), rows["label"])
        index = index.assign(copy_of=pd.Series(copies.first, rows.index))
        notes += copies.notes
        if index["copy_of"][usable].nunique() < 2:
            raise BadInput(f"All rows of {entry.name} have the same text. Is that the text column?")
        ids, none = _own_ids(columns), index.index[:0]
        return cls(entry, columns, table, index, ids, tuple(notes), index["id"], none)

    @property
    def name(self) -> str:
        return self.columns.file.name

    @cached_property
    def texts(self) -> pd.Series:
        return self.table["text"].fill_null("").to_pandas()

    @property
    def labels(self) -> pd.Series:
        """The given label of every row, which is missing where the row has none."""
        return self.index["label"]

    @cached_property
    def votes(self) -> Votes | None:
        """What each source said, if there are several."""
        votes = self.columns.votes
        return votes if votes and votes.are_several else None

    @cached_property
    def identities(self) -> pd.Series:
        """A hash of each row's text, by which answers know it."""
        return pd.Series(text_identities(self.texts.tolist()))

    @cached_property
    def key(self) -> str:
        """A hash of the texts, labels and votes, whatever their order and the label map."""
        labels = self.unmapped_labels[self.index["has_text"]].dropna()
        identities = self.identities.to_numpy() ^ (self.votes.hashes if self.votes else 0)
        return key_of_labels(identities[labels.index], labels.tolist())

    @cached_property
    def usable(self) -> Index:
        """The rows with a text and a label, and their `source_id`, which copies share."""
        return _with_source_ids(self.index[self.index["has_text"] & self.labels.notna()])

    @cached_property
    def audited_rows(self) -> pd.Index:
        """The rows that the sample stands for: all with a text, unless the label map drops them."""
        is_dropped = self.labels.isna() & self.unmapped_labels.notna()
        return self.index.index[self.index["has_text"] & ~is_dropped]

    @cached_property
    def classes(self) -> tuple[str, ...]:
        """The given labels, and those that sources voted for in vain."""
        outvoted = self.votes.table["label"].unique() if self.votes else ()
        return tuple(sorted({*self.usable["label"].unique(), *outvoted}))

    def column(self, name: str) -> list[str | None] | None:
        """Read any column of the file as text, if there is one of that name."""
        file = self.columns.file
        return (
            pa.concat_tables(file.strings([name]))[0].to_pylist() if name in file.columns else None
        )

    # Labels before the label map

    @property
    def label_map(self) -> dict[str, str]:
        return self.entry.label_map or {}

    @cached_property
    def own_labels(self) -> pa.ChunkedArray:
        """The column of labels in the file's own type, and before any label map."""
        columns = self.columns
        if self.label_map and not columns.votes:
            unmapped = self.entry.model_copy(update={"label_map": None, "label": columns.label})
            columns = Columns.of(unmapped, labelled=True)
        tables = columns.file.batches([str(columns.label)])
        return pa.concat_tables(tables, promote_options="permissive")[0]

    @cached_property
    def unmapped_labels(self) -> pd.Series:
        if not self.label_map:
            return self.labels
        if votes := self.columns.votes:
            return votes.written
        labels = nfc_labels(as_strings(self.own_labels)).to_pandas()
        return labels.where(labels.str.strip() != "")

    @cached_property
    def renames(self) -> dict[str, str]:
        """The label map, with its patterns spelt out."""
        if votes := self.columns.votes:
            return self.label_map | votes.renames
        pairs = pd.DataFrame({"old": self.unmapped_labels, "new": self.labels.fillna("")})
        pairs = pairs[pairs["old"] != pairs["new"]].dropna().drop_duplicates()
        return self.label_map | dict(pairs.to_numpy().tolist())

    def mapped(self, label: str) -> str | None:
        """Give what the label map makes of a label, or None for no label."""
        return self.renames.get(label, label) or None

    # The rows in the store

    def with_labels(self, labels: pd.Series) -> "LabelledFile":
        """Give the file with other labels for some rows. A missing one takes the label away."""
        labels = self.labels.mask(self.labels.index.isin(labels.index), labels)
        return replace(self, index=self.index.assign(label=labels))

    def with_texts(self, texts: pd.Series) -> "LabelledFile":
        """Add rows with no label after the file's last. They are held out with their copies."""
        if texts.empty:
            return self
        rows = len(self.index) + np.arange(len(texts))
        added = pa.table({"id": rows, "text": pa.array(texts, pa.large_string())})
        nothing = pa.nulls(len(added), pa.large_string())
        indexed = index_of([added.append_column("label", nothing).append_column("split", nothing)])
        index = pd.concat([self.index, indexed.drop(columns="split")], ignore_index=True)
        table, filled = pa.concat_tables([self.table, added]), index[index["has_text"]]
        copies = copies_among(table["text"].take(filled.index.to_numpy()), filled["label"])
        numbers = pd.Series(self.numbers.max() + 1 + np.arange(len(rows)), rows)
        return replace(
            self,
            table=table,
            index=index.assign(copy_of=pd.Series(copies.first, filled.index)),
            numbers=pd.concat([self.numbers, numbers]),
            asked=self.asked.union(rows),
        )

    @cached_property
    def stored(self) -> Index:
        """The rows that cells see, in the order of their `id`, which is their number there."""
        rows = self.index.loc[self.usable.index.union(self.asked)]
        return _with_source_ids(rows.assign(id=self.numbers).sort_values("id"))

    @cached_property
    def corpus(self) -> Corpus:
        train = part_of(self.stored)
        if "votes" in self.table.column_names:
            votes = self.table["votes"].take(self.stored.index.to_numpy()).combine_chunks()
            parts = (key_of_bytes(x.to_numpy().tobytes()) for x in (votes.offsets, votes.values))
            train = train.model_copy(update={"key": key_of(train.key, *parts)})
        return Corpus(
            train=train,
            test=part_of(self.stored[:0]),
            filler=None,
            classes=self.classes,
            next_id=int(self.numbers.max()) + 1,
            split="none",
            notes=self.notes,
            text_columns=self.columns.text,
        )

    def ingest(self, store: Store) -> None:
        """Copy the rows into the store, unless it has them."""
        ids = np.arange(self.corpus.next_id)
        rows = pd.Index(self.numbers).get_indexer(ids)
        table = self.table.take(pa.array(rows, mask=rows < 0)).set_column(0, "id", [ids])
        ingest_table(table, self.stored, self.corpus.train.key, store)

    def predictions(self, store: Store, keys: Iterable[str], *columns: str) -> pd.DataFrame:
        """Read these columns of the stored predictions for this file, by row."""
        found = store.predictions_by_row(keys, *columns)
        rows = pd.Index(self.numbers).get_indexer(found.index)
        return found.set_axis(rows)[rows >= 0].sort_index()  # the others are trusted rows


def _with_source_ids(rows: Index) -> Index:
    return rows.assign(source_id=rows.groupby("copy_of")["id"].transform("first"))


def _own_ids(columns: Columns) -> pd.Series | None:
    """Read the column of ids, if one is named or is likely."""
    file = columns.file
    name = columns.others.get("id") or likely_id(file, {*columns.text, columns.label})
    return pa.concat_tables(file.strings([name])).to_pandas()[name] if name else None
