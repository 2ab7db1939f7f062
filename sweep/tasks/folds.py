import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from noise.draws import Draws
from sweep.grid.work import Fold


def held_out(documents: pa.Table, fold: Fold | None, seed: int) -> NDArray[np.bool_]:
    """Shuffled folds of equal size. Grouped ones deal out a document together with its replicas."""
    if not fold:
        return np.zeros(len(documents), bool)
    dealt = documents["source_id" if fold.grouped else "id"].to_numpy()
    units, unit_of_row = np.unique(dealt, return_inverse=True)
    ranks = Draws(seed, "folds").uniform(units).argsort().argsort()
    return np.asarray(ranks[unit_of_row] % fold.of == fold.number)
