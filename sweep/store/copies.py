"""Which texts are copies of one another. Splits, folds, overlap and intervals all ask here.

A model that has seen one copy remembers the others. Each step joins more than the one before:

1. Texts that are the same but for case, spacing and how accents are encoded.
2. Texts that differ only in references: numbers, dates, ids and addresses.
3. Longer texts that differ only in typos.
4. Longer texts that differ only in names, or in their signatures.

Steps 2 to 4 give *near copies*. The order of the rows changes nothing, and the time grows in step
with their number.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sweep.store.fingerprints import Fingerprints, Texts, fingerprints
from sweep.store.keys import key_of
from sweep.store.near_pairs import MOST_RATINGS, Rows, joined, near_pairs
from sweep.store.path import Damaged, StorePath
from sweep.store.store import Store
from sweep.wording import counted

_MOST_OF_THE_ROWS = 1 / 5  # a fold
_MOST_OF_A_CLASS, _FEWEST_OF_A_CLASS = 2 / 3, 5


@dataclass(frozen=True)
class Copies:
    first: Rows  # for each row, the position of the first of its copies
    is_near: NDArray[np.bool_]  # a row differs from that first one by more than case and spacing
    too_common: int  # rows that are left apart from their near copies, as those are too many

    @property
    def notes(self) -> list[str]:
        notes = []
        if near := int(self.is_near.sum()):
            notes.append(
                f"found {counted(near, 'row')} whose text is another row's but for numbers, names, "
                "typos or a signature. Such near copies count as one text"
            )
        if self.too_common:
            notes.append(
                f"{self.too_common:,} rows follow a few templates, each too common to be held out. "
                "They count as different texts, so scores hold for these templates and no others"
            )
        return notes


def copy_hashes(texts: Texts) -> NDArray[np.int64]:
    """Give each text a hash that ignores case, spacing and how accents are encoded."""
    return fingerprints(texts)["plain"].astype(np.int64)


def template_hashes(texts: Texts) -> NDArray[np.int64]:
    """Give each text a hash that ignores its references too. The later steps need the texts."""
    return fingerprints(texts)["template"].astype(np.int64)


def first_copies(texts: Texts, labels: pd.Series | None = None) -> Rows:
    """Give, for each text, the position of the first of its copies."""
    return copies_among(texts, labels).first


def copies_among(texts: Texts, labels: pd.Series | None = None) -> Copies:
    """Find the copies among texts that are in memory."""
    return find_copies(fingerprints(texts), texts.take, labels)


def store_copies(groups: pd.Series, store: Store, train: str, test: str) -> None:
    """Keep the groups of copies that a scan has found, by id. On long texts that took seconds."""
    first = _first_ids(groups)
    _file(store, train, test).write_table(pa.table({"id": first.index, "first": first}))


def _file(store: Store, train: str, *test: str) -> StorePath:
    return store.sets.table(f"{train}.copies-{key_of(*test)}")


def _first_ids(groups: pd.Series) -> pd.Series:
    return groups.index.to_series().groupby(groups.to_numpy()).transform("min").sort_index()


@lru_cache(maxsize=2)
def stored_copies(store: Store, *keys: str) -> pd.Series:
    """Give, by id, the first id among the copies of each row of a corpus's sets, as its scan did.

    If that was not kept, the sets are read a shard at a time, since they may be large.
    """
    with suppress(FileNotFoundError, Damaged):
        return _file(store, *keys).read_table().to_pandas().set_index("id")["first"]

    def shards() -> Iterator[pa.Table]:
        return (store.shard(key, n) for key in keys for n in range(store.sets[key].shards))

    def texts_at(places: Rows) -> Texts:
        wanted = pc.field("id").isin(rows.index[places].to_numpy())
        return pa.concat_tables(each.filter(wanted) for each in shards())["text"]

    prints, labels = [], []
    for shard in shards():
        prints.append(fingerprints(shard["text"]))
        labels.append(shard.select(["id", "label", "true_label"]))
    rows = pa.concat_tables(labels).to_pandas().set_index("id")
    copies = find_copies(np.concatenate(prints), texts_at, rows["true_label"].fillna(rows["label"]))
    return _first_ids(pd.Series(copies.first, rows.index))


def find_copies(
    prints: Fingerprints, texts_at: Callable[[Rows], Texts], labels: pd.Series | None = None
) -> Copies:
    """Find the copies among some rows. `texts_at` reads the few that must be compared, in order.

    A group of near copies cannot be held out if it is larger than a fold, or most of a class.
    It falls back to the groups of the step before. That also breaks up a chain of texts in which
    each resembles the next. No single row's label decides what it is joined with.
    """
    classes = np.full(len(prints), -1) if labels is None else pd.factorize(labels, sort=True)[0]
    plain, templates = _first_of(prints["plain"]), _first_of(_templates(prints))
    typos, every = near_pairs(prints, texts_at, classes)
    steps = [*(_first_of(joined(templates, each)) for each in (every, typos)), templates, plain]
    first = steps[0]
    for finer in steps[1:]:
        first = np.where(_is_too_common(first, classes), finer, first)
    is_parted = np.isin(steps[0], steps[0][first != steps[0]])
    return Copies(first, plain != plain[first], int(is_parted.sum()))


def _first_of(keys: NDArray[np.integer]) -> Rows:
    codes, _ = pd.factorize(keys)  # in the order in which they first appear
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))[codes]


def _templates(prints: Fingerprints) -> NDArray[np.uint64]:
    """Small numbers are references too, if there are too many for ratings, or most are larger."""
    templates, wording = prints["template"], prints["wording"]
    rows = pd.DataFrame({"wording": wording, "template": templates, "plain": prints["plain"]})
    rows = rows[rows["wording"].isin(wording[templates != wording])].drop_duplicates("plain")
    groups = rows.assign(is_large=rows["template"] == rows["wording"]).groupby("wording")
    counts = (groups["template"].nunique() > MOST_RATINGS) | (groups["is_large"].mean() > 0.7)
    return np.where(pd.Index(wording).isin(counts.index[counts]), wording, templates)


def _is_too_common(first: Rows, classes: Rows) -> NDArray[np.bool_]:
    sizes = np.bincount(first)
    is_common = sizes > _MOST_OF_THE_ROWS * len(first)
    rows = (sizes[first] >= _FEWEST_OF_A_CLASS) & (classes >= 0)
    of_class = np.bincount(classes[classes >= 0], minlength=1)
    both, counts = np.unique(first[rows] * len(of_class) + classes[rows], return_counts=True)
    groups, names = np.divmod(both, len(of_class))
    is_most = (counts > _MOST_OF_A_CLASS * of_class[names]) & (counts >= _FEWEST_OF_A_CLASS)
    is_common[groups[is_most]] = True
    return is_common[first]
