"""Word vectors, with or without subwords."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trainables.subwords import mean_rows
from trainables.utf8 import Indices, buffers_of


@dataclass(frozen=True)
class WordVectors:
    """A matrix of word vectors, pretrained or learnt from the corpus."""

    words: pa.Array  # tokens are in lower case, and so never meet a word that is not
    matrix: NDArray[np.float32]  # a row for each word, then fastText's buckets of n-grams, if any
    ngrams: tuple[int, int] = (0, 0)  # their least and greatest length, in characters

    @property
    def dim(self) -> int:
        return int(self.matrix.shape[1])

    def places(self, words: pa.Array) -> Indices:
        """Each word's own row, or -1."""
        return np.array(pc.index_in(words, self.words).fill_null(-1), np.int64)

    def compose(self, words: pa.Array, places: Indices) -> NDArray[np.float32]:
        """The mean of each word's own row and its n-grams' rows; zeros where it has neither."""
        matrix = self.matrix.view()
        matrix.flags.writeable = False  # as a mapped file is, or numba compiles for both cases
        return mean_rows(*buffers_of(words), places, matrix, len(self.words), *self.ngrams)

    def lookup(self, words: pa.Array) -> tuple[NDArray[np.bool_], "WordVectors"]:
        """Which of these words have a vector, and those vectors in the same order."""
        matrix = self.compose(words, self.places(words))
        known = np.asarray(matrix.any(axis=1))
        return known, WordVectors(words.filter(known), matrix[known])

    def as_vec(self) -> str:
        """The text of a `.vec` file."""
        space = pa.scalar(" ", pa.large_string())
        rows = pa.FixedSizeListArray.from_arrays(self.matrix.ravel(), self.dim)
        numbers = pc.binary_join(rows.cast(pa.large_list(pa.large_string())), space)
        lines = pc.binary_join_element_wise(self.words, numbers, space).to_pylist()
        return "\n".join([f"{len(self.words)} {self.dim}", *lines, ""])
