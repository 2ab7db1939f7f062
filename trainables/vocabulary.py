"""The words that a model knows, chosen from its training rows and from nothing else."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trainables.kernels import njit
from trainables.tokens import Tokens
from trainables.utf8 import Indices

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


@dataclass(frozen=True)
class Vocabulary:
    """Gives each known word a column number."""

    words: pa.Array  # commonest first, then by spelling: held-out rows cannot sway the order
    # The list of words that it was chosen from, and their places in it. Folds share that list.
    _origin: tuple[pa.Array, NDArray[np.int32]] | None = field(default=None, compare=False)

    @classmethod
    def of(
        cls, tokens: Tokens, min_df: int = 1, max_df: float = 1, most: int | None = None
    ) -> "Vocabulary":
        """Words in at least `min_df` documents, and in at most the share `max_df` of them."""
        found_in = _document_counts(tokens.ids, tokens.starts, tokens.stops, len(tokens.words))
        kept = (found_in >= min_df) & (found_in <= max_df * len(tokens.starts))
        alphabetical = tokens.alphabetical[kept[tokens.alphabetical]]
        ranked = alphabetical[np.argsort(-found_in[alphabetical], kind="stable")][:most]
        places = np.full(len(found_in), -1, np.int32)
        places[ranked] = np.arange(len(ranked))
        return cls(tokens.words.take(ranked), (tokens.words, places))

    @classmethod
    def listed(cls, words: list[str] | Indices) -> "Vocabulary":
        """Rebuild a saved vocabulary from its words or their hashes, in their order."""
        return cls(pa.array(words, pa.large_string() if isinstance(words, list) else pa.int64()))

    def __len__(self) -> int:
        return len(self.words)

    def places(self, tokens: Tokens) -> NDArray[np.int32]:
        """For each of `tokens.words`, its place in this vocabulary, or -1."""
        if self._origin and self._origin[0] is tokens.words:
            return self._origin[1]
        return np.array(pc.index_in(tokens.words, self.words).fill_null(-1), np.int32)

    def counts(self, tokens: Tokens) -> "csr_matrix":
        """Count each known word in each document."""
        from scipy.sparse import csr_matrix

        size, places = tokens.lengths.sum(), self.places(tokens)
        room = np.zeros(size, np.float32), np.empty(size, np.int32)  # NumPy's zeros are lazy
        parts = _counts(tokens.ids, tokens.starts, tokens.stops, places, len(self), room)
        return csr_matrix(parts, shape=(len(tokens.starts), len(self)))


@njit(cache=True, nogil=True)
def _document_counts(
    ids: NDArray[np.int32], starts: Indices, stops: Indices, words: int
) -> NDArray[np.int32]:
    found_in, last_row = np.zeros(words, np.int32), np.full(words, -1, np.int32)
    for row in range(len(starts)):
        for word in ids[starts[row] : stops[row]]:
            found_in[np.uint32(word)] += last_row[np.uint32(word)] != row
            last_row[np.uint32(word)] = row
    return found_in


@njit(cache=True, nogil=True)
def _counts(
    ids: NDArray[np.int32],
    starts: Indices,
    stops: Indices,
    places: NDArray[np.int32],
    width: int,
    room: tuple[NDArray[np.float32], NDArray[np.int32]],
) -> tuple[NDArray[np.float32], NDArray[np.int32], Indices]:
    counts, columns = room
    bounds, entry_of = np.zeros(len(starts) + 1, np.int64), np.full(width, -1)
    size = 0
    for row in range(len(starts)):
        first = size
        for word in ids[starts[row] : stops[row]]:
            column = places[np.uint32(word)]
            if column >= 0:
                entry = entry_of[np.uint32(column)]
                is_new = entry < first  # used in arithmetic, since a branch would be mispredicted
                entry += is_new * (size - entry)
                entry_of[np.uint32(column)], columns[np.uint64(entry)] = entry, column
                counts[np.uint64(entry)] += 1
                size += is_new
        bounds[row + 1] = size
    return counts[:size], columns[:size], bounds
