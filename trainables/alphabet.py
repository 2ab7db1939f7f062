"""The characters that a model knows, chosen from its training rows and from nothing else."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trainables.characters import characters
from trainables.kernels import njit
from trainables.model import NothingToLearn
from trainables.sequences import Sequences
from trainables.utf8 import Bytes, Indices, buffers_of, decode

UNKNOWN = 1  # after padding, and before the alphabet's own numbers
_COVERAGE = 0.9999
_WIDEST = 128


@dataclass(frozen=True)
class Alphabet:
    """Gives each known character a number, and all others the number `UNKNOWN`."""

    letters: str  # in lower case, commonest first

    @classmethod
    def of(cls, strings: pa.Array) -> "Alphabet":
        """The fewest characters that make up 99.99% of the text."""
        counts = _counts(*buffers_of(strings), characters().lower)
        ranked = np.argsort(-counts, kind="stable")
        needed = np.searchsorted(counts[ranked].cumsum(), _COVERAGE * counts.sum()) + 1
        letters = "".join(chr(point) for point in ranked[:needed] if counts[point])
        if not letters.strip():
            raise NothingToLearn("the training rows are blank")
        return cls(letters)

    def __len__(self) -> int:
        """The number of ids, including those for padding and for an unknown character."""
        return UNKNOWN + 1 + len(self.letters)

    @property
    def dim(self) -> int:
        """The width of a character's embedding: the size of the alphabet, up to 128."""
        return min(len(self), _WIDEST)

    def encode(self, strings: pa.Array, most: int) -> Sequences:
        """Give the ids of the first `most` characters of each string."""
        ids, bounds = _encode(*buffers_of(strings), self._ids, most)
        return Sequences(ids, bounds[:-1], np.diff(bounds))

    @cached_property
    def _ids(self) -> NDArray[np.int32]:
        ids = np.full(len(characters().lower), UNKNOWN, np.int32)
        ids[list(map(ord, self.letters))] = range(UNKNOWN + 1, len(self))
        return ids[characters().lower]


@njit(cache=True, nogil=True)
def _counts(data: Bytes, offsets: Indices, lower: NDArray[np.uint32]) -> Indices:
    counts, last = np.zeros(len(lower), np.int64), np.uint64(len(lower) - 1)
    at, end = np.uint64(offsets[0]), np.uint64(offsets[-1])
    while at < end:
        point, width = decode(data, at)
        counts[lower[min(point, last)]] += 1
        at += width
    return counts


@njit(cache=True, nogil=True)
def _encode(
    data: Bytes, offsets: Indices, id_of: NDArray[np.int32], most: int
) -> tuple[NDArray[np.int32], Indices]:
    ids = np.empty(np.minimum(offsets[1:] - offsets[:-1], most).sum(), np.int32)
    bounds, last = np.zeros(len(offsets), np.int64), np.uint64(len(id_of) - 1)
    size = 0
    for row in range(len(offsets) - 1):
        at, end, full = np.uint64(offsets[row]), np.uint64(offsets[row + 1]), size + most
        while at < end and size < full:
            point, width = decode(data, at)
            ids[np.uint64(size)] = id_of[min(point, last)]
            size, at = size + 1, at + width
        bounds[row + 1] = size
    return ids[:size], bounds
