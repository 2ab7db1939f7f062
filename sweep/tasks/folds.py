"""Which training rows each fold of a cross-validation leaves out."""

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from noise.draws import Draws
from sweep.grid.work import Fold
from sweep.store.copies import copy_hashes, stored_copies
from sweep.store.store import Store


def held_out(documents: pa.Table, fold: Fold | None, seed: int, store: Store) -> NDArray[np.bool_]:
    """Say which rows a fold leaves out. Folds are shuffled, and of equal size.

    A grouped fold takes a document together with its replicas, and with all documents that were
    its copies before noise.
    """
    if not fold:
        return np.zeros(len(documents), bool)
    dealt = documents["source_id" if fold.grouped else "id"].to_numpy()
    if fold.copies_in:
        dealt = _first_copies(fold.copies_in, fold.near_copies_with, store)[dealt].to_numpy()
    is_dealt = np.isin(documents["id"].to_numpy(), fold.rows) if fold.rows else slice(None)
    units = np.unique(dealt[is_dealt])
    ranks = Draws(seed, "folds").uniform(units).argsort().argsort()
    return np.isin(dealt, units[ranks % fold.of == fold.number])


def _first_copies(train: str, test: str | None, store: Store) -> pd.Series:
    if test:
        return stored_copies(store, train, test)
    rows = store.documents(train)
    ids = rows["id"].to_numpy()
    return pd.Series(ids, ids).groupby(copy_hashes(rows["text"])).transform("first")
