"""`train_size`: some of a dataset's training rows, drawn for one seed, before any noise."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from noise.draws import Draws
from sweep.data.corpus.ingest import shards
from sweep.store.keys import key_of
from sweep.store.records import DocumentSet, Part
from sweep.store.store import Store

_VERSION = 1  # raised whenever other rows would be drawn


@dataclass(frozen=True)
class Subsample:
    """The first `size` rows of a part in the seed's order, so a larger one holds a smaller one."""

    of: Part
    size: int
    seed: int

    @cached_property
    def part(self) -> Part:
        key = key_of(self.of.key, "subsample", _VERSION, self.size, self.seed)
        megabytes = self.of.megabytes * self.size / self.of.documents
        return Part(key=key, documents=self.size, megabytes=megabytes, letters=self.of.letters)


def store_subsamples(subsamples: Sequence[Subsample], store: Store) -> Iterator[None]:
    """Put each into the store as a set, and yield after each."""
    labels: dict[str, pd.DataFrame] = {}
    for each in subsamples:
        if each.of.key not in labels:
            tables = [x.select(["id", "label", "true_label"]) for x in _shards(each.of, store)]
            labels[each.of.key] = pa.concat_tables(tables).to_pandas()
        rows = in_drawn_order(labels[each.of.key], each.seed).iloc[: each.size]
        is_drawn = pc.field("id").isin(rows["id"].to_numpy())
        count = 0
        for count, shard in enumerate(
            shards(x.filter(is_drawn) for x in _shards(each.of, store)), 1
        ):
            store.sets.shard(each.part.key, count - 1).write_table(shard)
        known = rows.dropna(subset="true_label")
        rates = (
            {"wrong_labels": (known["label"] != known["true_label"]).mean()} if len(known) else {}
        )
        store.sets[each.part.key] = DocumentSet(shards=count, documents=len(rows), rates=rates)
        yield


def in_drawn_order(rows: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Shuffle rows so that any beginning has the classes in proportion, and a row of each."""
    draws = Draws(seed, "subsample").uniform(rows["id"].to_numpy())
    rows = rows.iloc[draws.argsort()]
    of_class = rows.groupby("label")["id"]
    ranks = of_class.cumcount().to_numpy()
    due = np.where(ranks, (ranks + 0.5) / of_class.transform("size").to_numpy(), 0)
    return rows.iloc[due.argsort(kind="stable")]


def _shards(part: Part, store: Store) -> Iterator[pa.Table]:
    return (store.shard(part.key, number) for number in range(store.sets[part.key].shards))
