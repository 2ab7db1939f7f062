"""TF-IDF, computed as scikit-learn's `TfidfTransformer` computes it."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from trainables.kernels import njit
from trainables.utf8 import Indices

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


def idf_of(counts: "csr_matrix") -> NDArray[np.float32]:
    """Give each column's smoothed inverse document frequency."""
    found_in = np.bincount(counts.indices, minlength=counts.shape[1])
    return np.asarray(np.log((1 + counts.shape[0]) / (1 + found_in)) + 1, np.float32)


def weighed(
    counts: "csr_matrix", idf: NDArray[np.float32], sublinear: bool = False
) -> "csr_matrix":
    """Turn counts into TF-IDF rows of length 1, in place. `sublinear` takes 1 + log(count)."""
    if sublinear:
        counts.data = 1 + np.log(counts.data)
    _scale_rows(counts.data, counts.indices, counts.indptr, idf)
    return counts


@njit(cache=True, nogil=True)
def _scale_rows(
    values: NDArray[np.float32],
    columns: NDArray[np.int32],
    bounds: Indices,
    idf: NDArray[np.float32],
) -> None:
    for row in range(len(bounds) - 1):
        own, words = values[bounds[row] : bounds[row + 1]], columns[bounds[row] : bounds[row + 1]]
        squares = 0.0
        for at in range(len(own)):
            own[at] *= idf[words[at]]
            squares += own[at] ** 2
        own /= np.float32(np.sqrt(squares))
