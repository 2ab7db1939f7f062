"""Which training rows each fold of a cross-validation leaves out."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from noise.draws import Draws
from sweep.grid.work import Fold
from sweep.store.copies import first_copies


def held_out(
    documents: pa.Table, fold: Fold | None, seed: int, before_noise: pa.Table | None = None
) -> NDArray[np.bool_]:
    """Say which rows a fold leaves out. Folds are shuffled, and of equal size.

    A grouped fold takes a document together with its replicas. Given `before_noise`, it also takes
    all documents that had the same text there, but for case and spacing.
    """
    if not fold:
        return np.zeros(len(documents), bool)
    dealt = documents["source_id" if fold.grouped else "id"].to_numpy()
    if before_noise is not None:
        ids = before_noise["id"].to_numpy()
        dealt = ids[first_copies(before_noise["text"])][np.searchsorted(ids, dealt)]
    is_dealt = np.isin(documents["id"].to_numpy(), fold.rows) if fold.rows else slice(None)
    units = np.unique(dealt[is_dealt])
    ranks = Draws(seed, "folds").uniform(units).argsort().argsort()
    return np.isin(dealt, units[ranks % fold.of == fold.number])
