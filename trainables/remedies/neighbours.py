"""Each row's nearest neighbours, in a time that is about linear in the rows."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from trainables.utf8 import Indices

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_NEIGHBOURS = 10
_MOST_COMPARED = 2000  # rows that are all compared with each other
_POWER_STEPS = 3


def neighbour_means(features: Any) -> "csr_array":
    """Give the matrix that averages over each row's nearest rows, and those that have it as one.

    `features` is dense or sparse, with rows of length 1. Rows that share nothing are no neighbours,
    and a row that has none stands for itself.
    """
    from scipy.sparse import csr_array, diags_array

    count, pairs = features.shape[0], []
    for rows in _regions(features, np.arange(count)):
        own = features[rows]
        products = own @ own.T if isinstance(own, np.ndarray) else (own @ own.T).toarray()
        np.fill_diagonal(products, 0)
        for _ in range(_NEIGHBOURS):  # which is quicker than `argpartition`
            nearest = np.arange(len(rows)), products.argmax(1)
            pairs.append(rows[np.array(nearest)[:, products[nearest] > 0]])
            products[nearest] = 0
    ends = np.hstack(pairs)
    links = csr_array((np.ones(ends.shape[1], np.float32), tuple(ends)), (count, count))
    links = links + links.T
    links += diags_array(links.sum(1) == 0, dtype=np.float32)
    return csr_array(diags_array(1 / links.sum(1)) @ links)


def _regions(features: Any, rows: Indices) -> Iterator[Indices]:
    """Halve the rows across the direction in which they vary most, until the parts are small."""
    if len(rows) <= _MOST_COMPARED:
        yield rows
        return
    own, places = features[rows], np.random.default_rng(0).random(len(rows), np.float32)
    for _ in range(_POWER_STEPS):
        places = own @ (own.T @ ((places - places.mean()) / (places.std() or 1)))
    del own
    for half in np.array_split(rows[places.argsort(kind="stable")], 2):
        yield from _regions(features, half)
