"""The file under audit. All its usable rows are training rows, and none is held out for good."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd
import pyarrow as pa

from noise.draws import Draws
from sweep.data.corpus.columns import Columns
from sweep.data.corpus.index import Index, index_of, part_of
from sweep.data.corpus.ingest import write_shards
from sweep.data.corpus.scan import ChosenRows, usable_rows
from sweep.data.corpus.sources import source_of
from sweep.errors import BadInput
from sweep.store.records import Corpus
from sweep.store.store import Store
from sweep.study.datasets import DatasetEntry

_ID = re.compile(r"(?i:(^|[\W_])id)$|[a-z]I[dD]$")


@dataclass(frozen=True)
class LabelledFile:
    columns: Columns
    table: pa.Table  # every row: `id`, `text` and `label`
    usable: Index  # by id, with `source_id`, the first row of the same text
    own_ids: pd.Series | None  # named as the user's column is
    notes: tuple[str, ...]

    @classmethod
    def read(cls, entry: DatasetEntry) -> "LabelledFile":
        source = source_of(entry)
        columns, batches = source.columns(), list(source.batches())
        assert columns
        notes = list(columns.notes)
        index = index_of(batches)[["id", "hash", "bytes", "label", "has_text"]]
        usable = usable_rows(entry.name, index, notes)
        if usable["hash"].nunique() < 2:
            raise BadInput(f"All rows of {entry.name} have the same text. Is that the text column?")
        usable = usable.assign(source_id=usable.groupby("hash")["id"].transform("first"))
        table = pa.concat_tables(batches).select(["id", "text", "label"])
        return cls(columns, table, usable, _own_ids(columns), tuple(notes))

    @property
    def name(self) -> str:
        return self.columns.file.name

    @cached_property
    def texts(self) -> pd.Series:
        return self.table["text"].fill_null("").to_pandas()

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

    def order(self, seed: int) -> pd.Index:
        """The usable rows in a random order. Each sample is a beginning of it."""
        chances = Draws(seed, "check").uniform(self.usable["id"].to_numpy())
        return self.usable.index[chances.argsort()]

    def with_fixes(self, fixes: pd.Series) -> "LabelledFile":
        """The same rows, and so the same folds."""
        labels = fixes.reindex(self.usable.index).fillna(self.usable["label"])
        return replace(self, usable=self.usable.assign(label=labels))

    def ingest(self, store: Store) -> None:
        key = self.corpus.train.key
        if key not in store.sets:
            batches = (pa.table(each) for each in self.table.to_batches())
            store.sets[key] = write_shards(ChosenRows(key, lambda: batches, self.usable), store)


def _own_ids(columns: Columns) -> pd.Series | None:
    """The column that is named, or else one called "id", or else the first like "ticket_id"."""
    file, taken = columns.file, {*columns.text, columns.label, *columns.file.nested}
    likely = [name for name in file.columns if name not in taken and _ID.search(name.strip())]
    likely.sort(key=lambda name: len(name.strip()) > len("id"))
    name = columns.others.get("id") or next(iter(likely), None)
    return pa.concat_tables(file.strings([name])).to_pandas()[name] if name else None
