"""A file whose rows are all scored, as `stress` reads it. It need not have labels."""

from contextlib import suppress
from dataclasses import dataclass

import pyarrow as pa

from sweep.data.corpus.checks import check_sizes, rows_and_classes
from sweep.data.corpus.columns import Columns
from sweep.data.corpus.index import Index, index_of, part_of, sample
from sweep.data.corpus.ingest import ingest_table
from sweep.data.corpus.sources import source_of
from sweep.errors import BadInput
from sweep.store.records import Corpus
from sweep.store.store import Store
from sweep.study.datasets import DatasetEntry
from sweep.wording import counted


@dataclass(frozen=True)
class ScoredFile:
    name: str
    corpus: Corpus
    table: pa.Table  # `id` and `text`
    rows: Index

    @classmethod
    def read(cls, entry: DatasetEntry, use_labels: bool) -> "ScoredFile":
        source = source_of(entry, labelled=use_labels and _has_labels(entry))
        columns, batches = source.columns(), list(source.batches())
        assert columns
        rows = index_of(batches)[["id", "hash", "bytes", "label", "has_text"]]
        if not rows["has_text"].any():
            raise BadInput(f"{columns.file.name} has no row with a text.")
        check_sizes(entry.name, rows)
        counts = rows["label"].value_counts().to_dict()
        notes = [*columns.notes, rows_and_classes(len(rows), counts), *_on_gaps(rows, use_labels)]
        # Nothing is trained. A cell reports the noise rates of its training rows, so those are
        # made the same as its test rows.
        corpus = Corpus(
            train=part_of(rows),
            test=part_of(rows),
            filler=None,
            classes=tuple(sorted(counts)),
            next_id=len(rows),
            split="none",
            notes=tuple(notes),
            text_columns=columns.text,
        )
        table = pa.concat_tables(batches)
        texts = pa.table({"id": table["id"], "text": table["text"].fill_null("")})
        return cls(columns.file.name, corpus, texts, rows)

    def some_texts(self, most: int) -> list[str]:
        """Give a fixed random sample."""
        return list(self.table["text"].take(sample(self.rows, most)["id"].to_numpy()).to_pylist())

    def ingest(self, store: Store) -> None:
        ingest_table(self.table, self.rows, self.corpus.test.key, store)


def _has_labels(entry: DatasetEntry) -> bool:
    """Whether a label column is named, is called `label`, or is the obvious one."""
    if entry.label or Columns.of(entry, labelled=False).label:
        return True
    with suppress(BadInput):
        return bool(Columns.of(entry, labelled=True).label)
    return False


def _on_gaps(rows: Index, use_labels: bool) -> list[str]:
    notes, unlabelled = [], int(rows["label"].isna().sum())
    if empty := int((~rows["has_text"]).sum()):
        notes.append(f"scored {counted(empty, 'row')} with no text too")
    if not use_labels:
        notes.append("used no labels, as asked")
    elif unlabelled == len(rows):
        notes.append("found no labels, so there is no accuracy (--label COL names their column)")
    elif unlabelled:
        notes.append(f"left {counted(unlabelled, 'row')} with no label out of the accuracy")
    return notes
