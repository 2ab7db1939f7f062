"""Batches of documents of like length, so that little of the work is padding."""

import numpy as np

from trainables.utf8 import Indices

_BATCHES_IN_A_POOL = 32


def by_length(lengths: Indices, rows: Indices, size: int) -> list[Indices]:
    """Sort these rows by their length, and cut them into batches of `size`."""
    ordered = rows[np.argsort(lengths[rows], kind="stable")]
    return [ordered[first : first + size] for first in range(0, len(rows), size)]


def shuffled(lengths: Indices, size: int, random: np.random.Generator) -> list[Indices]:
    """Give one epoch's batches. Rows are sorted only within random pools, so batches vary."""
    order, pool = random.permutation(len(lengths)), size * _BATCHES_IN_A_POOL
    pools = (order[first : first + pool] for first in range(0, len(order), pool))
    batches = [batch for rows in pools for batch in by_length(lengths, rows, size)]
    return [batches[place] for place in random.permutation(len(batches))]
