"""Batches of documents of like length, so that little of the work is padding."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from trainables.tokens import Indices

_BATCHES_IN_A_POOL = 32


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


def by_length(lengths: Indices, rows: Indices, size: int) -> list[Indices]:
    ordered = rows[np.argsort(lengths[rows], kind="stable")]
    return [ordered[first : first + size] for first in range(0, len(rows), size)]


def shuffled(lengths: Indices, size: int, random: np.random.Generator) -> list[Indices]:
    """Lengths are sorted within random pools only, so a document's batch mates keep changing."""
    order, pool = random.permutation(len(lengths)), size * _BATCHES_IN_A_POOL
    pools = (order[first : first + pool] for first in range(0, len(order), pool))
    batches = [batch for rows in pools for batch in by_length(lengths, rows, size)]
    return [batches[place] for place in random.permutation(len(batches))]
