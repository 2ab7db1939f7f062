"""FastText-GRU's network. Its vectors are fixed, and stay in the file that they are mapped from."""

import pyarrow as pa
from torch import nn

from trainables.model import State
from trainables.neural.recurrent import Describe, LastState, RecurrentNetwork
from trainables.vectors import WordVectors


class FastTextGruNetwork(RecurrentNetwork):
    """A GRU over words, whose vectors are composed from fastText's subwords."""

    def __init__(
        self, vectors: WordVectors, classes: int, *, hidden_size: int, length: int, dropout: float
    ) -> None:
        gru = nn.GRU(vectors.dim, hidden_size)
        super().__init__(gru, LastState(), dropout, length, classes)
        self.vectors = vectors

    def basis(self) -> State:
        return {
            "words": self.vectors.words.to_pylist(),
            "matrix": self.vectors.matrix,
            "ngrams": self.vectors.ngrams,
        }

    def describer(self, words: pa.Array) -> Describe:
        """Typos make millions of words, so their vectors are composed a batch at a time."""
        places = self.vectors.places(words)
        return lambda numbers: self.vectors.compose(words.take(numbers), places[numbers])
