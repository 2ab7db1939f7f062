"""Pretrained word vectors."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


@dataclass(frozen=True)
class WordVectors:
    words: pa.Array  # distinct, and in lower case as tokens are
    matrix: NDArray[np.float32]  # a row for each word

    @classmethod
    def from_table(cls, table: pa.Table) -> "WordVectors":
        numbers = pc.list_flatten(table["vector"]).to_numpy()
        return cls(table["word"].combine_chunks(), numbers.reshape(len(table), -1))

    def to_table(self) -> pa.Table:
        vectors = pa.FixedSizeListArray.from_arrays(self.matrix.ravel(), self.dim)
        return pa.table({"word": self.words, "vector": vectors})

    @property
    def dim(self) -> int:
        return int(self.matrix.shape[1])

    def lookup(self, words: pa.Array) -> tuple[NDArray[np.bool_], "WordVectors"]:
        """Which of these words have a vector, and those vectors in the same order."""
        places = pc.index_in(words, self.words).fill_null(-1).to_numpy()
        known = places >= 0
        return known, WordVectors(words.filter(known), self.matrix[places[known]])

    def as_vec(self) -> str:
        """The text of a `.vec` file."""
        space = pa.scalar(" ", pa.large_string())
        numbers = pc.binary_join(
            self.to_table()["vector"].cast(pa.large_list(pa.large_string())), space
        )
        lines = pc.binary_join_element_wise(self.words, numbers, space).to_pylist()
        return "\n".join([f"{len(self.words)} {self.dim}", *lines, ""])
