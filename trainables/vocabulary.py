"""The words that a model knows, chosen from its training rows and from nothing else."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit
from numpy.typing import NDArray

from trainables.tokens import Tokens
from trainables.utf8 import Indices

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


@dataclass(frozen=True)
class Vocabulary:
    words: pa.Array  # commonest first, then by spelling: held-out rows cannot sway the order

    @classmethod
    def of(
        cls, tokens: Tokens, min_df: int = 1, max_df: float = 1, most: int | None = None
    ) -> "Vocabulary":
        """Words in at least `min_df` documents, and in at most the share `max_df` of them."""
        found_in = _document_counts(tokens.ids, tokens.starts, tokens.stops, len(tokens.words))
        kept = (found_in >= min_df) & (found_in <= max_df * len(tokens.starts))
        table = pa.table({"word": tokens.words, "found_in": found_in}).filter(kept)
        ranked = table.sort_by([("found_in", "descending"), ("word", "ascending")])
        return cls(ranked["word"].combine_chunks()[:most])

    @classmethod
    def listed(cls, words: list[str]) -> "Vocabulary":
        return cls(pa.array(words, pa.large_string()))

    def __len__(self) -> int:
        return len(self.words)

    def places(self, tokens: Tokens) -> NDArray[np.int32]:
        """For each of `tokens.words`, its place in this vocabulary, or -1."""
        return np.array(pc.index_in(tokens.words, self.words).fill_null(-1), np.int32)

    def counts(self, tokens: Tokens) -> "csr_matrix":
        """How often each word stands in each document."""
        from scipy.sparse import csr_matrix

        parts = _counts(tokens.ids, tokens.starts, tokens.stops, self.places(tokens), len(self))
        return csr_matrix(parts, shape=(len(tokens.starts), len(self)))


@njit(cache=True, nogil=True)
def _document_counts(
    ids: NDArray[np.int32], starts: Indices, stops: Indices, words: int
) -> NDArray[np.int32]:
    found_in, last_row = np.zeros(words, np.int32), np.full(words, -1, np.int32)
    for row in range(len(starts)):
        for word in ids[starts[row] : stops[row]]:
            found_in[word] += last_row[word] != row
            last_row[word] = row
    return found_in


@njit(cache=True, nogil=True)
def _counts(
    ids: NDArray[np.int32], starts: Indices, stops: Indices, places: NDArray[np.int32], width: int
) -> tuple[NDArray[np.float32], NDArray[np.int32], Indices]:
    room = (stops - starts).sum()
    counts, columns = np.empty(room, np.float32), np.empty(room, np.int32)
    bounds, entry_of = np.zeros(len(starts) + 1, np.int64), np.full(width, -1)
    size = 0
    for row in range(len(starts)):
        for word in ids[starts[row] : stops[row]]:
            column = places[word]
            if column < 0:
                continue
            if entry_of[column] >= bounds[row]:
                counts[entry_of[column]] += 1
            else:
                entry_of[column], columns[size], counts[size] = size, column, 1
                size += 1
        bounds[row + 1] = size
    return counts[:size], columns[:size], bounds
