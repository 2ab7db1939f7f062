"""Documents as runs of numbers, which a network reads in padded batches."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from trainables.utf8 import Indices


@dataclass(frozen=True)
class Sequences:
    """Document `n` is `ids[starts[n]:][:lengths[n]]`. Id 0 is padding."""

    ids: NDArray[np.int32]
    starts: Indices
    lengths: Indices

    def padded(self, rows: Indices, least_width: int) -> Indices:
        lengths = self.lengths[rows, None]
        places = np.arange(max(lengths.max(), least_width))
        inside = places < lengths
        padded = np.zeros(inside.shape, np.int64)
        padded[inside] = self.ids[(self.starts[rows, None] + places)[inside]]
        return padded
