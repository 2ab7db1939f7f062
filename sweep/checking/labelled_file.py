"""The file that is audited or repaired. All its usable rows are training rows."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd
import pyarrow as pa

from noise.draws import Draws
from sweep.data.corpus.columns import Columns
from sweep.data.corpus.index import Index, index_of, part_of
from sweep.data.corpus.ingest import ingest_table
from sweep.data.corpus.scan import usable_rows
from sweep.data.corpus.sources import source_of
from sweep.errors import BadInput
from sweep.store.keys import key_of_bytes
from sweep.store.records import Corpus
from sweep.store.store import Store
from sweep.study.datasets import DatasetEntry

_ID = re.compile(r"(?i:(^|[\W_])id)$|[a-z]I[dD]$")


@dataclass(frozen=True)
class LabelledFile:
    """A user's file in memory. A row is usable if it has a text and a label."""

    path: Path
    entry: DatasetEntry
    columns: Columns
    table: pa.Table  # every row: `id`, `text` and `label`
    index: Index  # every row, by id
    usable: Index  # by id, with `source_id`, the first row of the same text
    own_ids: pd.Series | None  # named as the user's column is
    notes: tuple[str, ...]
    answered: pd.Index  # in a repaired file, the rows that a person labelled

    @classmethod
    def read(cls, entry: DatasetEntry) -> "LabelledFile":
        """Read and validate the file. Raises `BadInput` if no classifier can be trained on it."""
        source = source_of(entry)
        columns, batches = source.columns(), list(source.batches())
        assert columns
        notes = list(columns.notes)
        index = index_of(batches)[["id", "hash", "bytes", "label", "has_text"]]
        usable = _with_source_ids(usable_rows(entry.name, index, notes))
        if usable["hash"].nunique() < 2:
            raise BadInput(f"All rows of {entry.name} have the same text. Is that the text column?")
        table = pa.concat_tables(batches).select(["id", "text"])
        table = table.append_column("label", pa.array(index["label"], pa.large_string()))
        answered = _answered_in_repair(columns).intersection(usable.index)
        if len(answered) == len(usable):
            raise BadInput(
                f"A person has labelled every row of {entry.name}. None is left to check."
            )
        path = Path(entry.path or entry.name).absolute()
        ids = _own_ids(columns)
        return cls(path, entry, columns, table, index, usable, ids, tuple(notes), answered)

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
    def own_labels(self) -> pd.Series:
        """The column of labels in the file's own type, and before any label map."""
        unmapped = {"label_map": None, "label": self.columns.label}
        columns = self.columns
        if self.entry.label_map:
            columns = Columns.of(self.entry.model_copy(update=unmapped), labelled=True)
        tables = columns.file.batches([str(columns.label)])
        return pa.concat_tables(tables, promote_options="permissive")[0].to_pandas()

    @cached_property
    def texts_key(self) -> str:
        return key_of_bytes(self.index["hash"].to_numpy().tobytes())

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus(
            train=part_of(self.usable),
            test=part_of(self.usable[:0]),
            filler=None,
            classes=tuple(sorted(self.usable["label"].unique())),
            next_id=len(self.table),
            split="none",
            notes=self.notes,
            text_columns=self.columns.text,
        )

    @cached_property
    def audited_rows(self) -> pd.Index:
        """The rows that a sample is drawn from, and that every estimate stands for.

        A repaired file's `answered` rows are left out, since a person has labelled them already.
        """
        return self.usable.index.difference(self.answered)

    def order(self, seed: int, draw: int) -> pd.Index:
        """Put the audited rows in a random order. A sample of n rows is its first n."""
        chances = self.draws(seed, draw).uniform(self.audited_rows.to_numpy())
        return self.audited_rows[chances.argsort()]

    def draws(self, seed: int, draw: int) -> Draws:
        """Give the random numbers by which `order` sorts. `samples.py` explains `draw`."""
        # A repaired file gets another order, or the hard rows that were skipped would come first.
        stream = f"check after {len(self.answered)}" if len(self.answered) else "check"
        return Draws(seed, f"{stream}/{draw}" if draw else stream)

    def with_fixes(self, fixes: pd.Series) -> "LabelledFile":
        """Give the file with `fixes`, which are labels by row. A missing one leaves its row out.

        A row that had no label becomes usable. If no row comes or goes, the folds stay the same.
        """
        labels = self.labels.mask(self.labels.index.isin(fixes.index), fixes)
        index = self.index.assign(label=labels)
        usable = _with_source_ids(index[index["has_text"] & labels.notna()])
        return replace(self, index=index, usable=usable)

    def predictions(self, store: Store, keys: Iterable[str], *columns: str) -> pd.DataFrame:
        """Read these columns of the stored predictions for this file, by row."""
        return store.predictions_by_row(keys, *columns)

    def ingest(self, store: Store) -> None:
        """Copy the usable rows into the store, unless it has them."""
        ingest_table(self.table, self.usable, self.corpus.train.key, store)


def _with_source_ids(rows: Index) -> Index:
    return rows.assign(source_id=rows.groupby("hash")["id"].transform("first"))


def _answered_in_repair(columns: Columns) -> pd.Index:
    """If `repair` wrote this file, find the rows whose label a person gave."""
    file = columns.file
    if not {"given_label", "weight", "reason"} <= {*file.columns} - {columns.label, *file.nested}:
        return pd.Index([], dtype=int)
    reasons = pa.concat_tables(file.strings(["reason"])).to_pandas()["reason"]
    return reasons.index[reasons.isin(["checked", "fixed"])]


def _own_ids(columns: Columns) -> pd.Series | None:
    """Read the column of ids: the one named, or else "id", or else the first like "ticket_id"."""
    file, taken = columns.file, {*columns.text, columns.label, *columns.file.nested}
    likely = [name for name in file.columns if name not in taken and _ID.search(name.strip())]
    likely.sort(key=lambda name: len(name.strip()) > len("id"))
    name = columns.others.get("id") or next(iter(likely), None)
    return pa.concat_tables(file.strings([name])).to_pandas()[name] if name else None
