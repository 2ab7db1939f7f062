"""The `fasttext-gru` model: a recurrent network on fixed subword vectors."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import pyarrow as pa

from trainables.model import NothingToLearn, Size, State, Training, require_positive
from trainables.models.neural import NeuralModel
from trainables.skipgram import Skipgram
from trainables.vectors import WordVectors

if TYPE_CHECKING:
    from trainables.neural.fasttext_gru import FastTextGruNetwork


@dataclass(frozen=True)
class FastTextGru(NeuralModel):
    """Fixed fastText vectors, which a misspelt word has too, then a GRU's last state (PyTorch)."""

    clip_norm: float = 1
    dim: int = 100  # of vectors that are learnt for it
    hidden_size: int = 256
    length: int = 128  # tokens; the rest of a text is not read

    kind = "fasttext-gru"
    version = 2
    takes_vectors = needs_vectors = True

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, "dim", "hidden_size", "length")

    def network(self, training: Training) -> "FastTextGruNetwork":
        if not training.texts.punctuated_tokens.lengths.any():
            raise NothingToLearn("the training rows have no words")
        vectors = training.vectors or Skipgram(self.dim).learn(training.texts)
        return self._network(vectors, training.classes)

    def rebuilt(self, state: State, classes: int) -> "FastTextGruNetwork":
        words = pa.array(state["words"], pa.large_string())
        vectors = WordVectors(words, state["matrix"], tuple(state["ngrams"]))
        return self._network(vectors, classes)

    def _network(self, vectors: WordVectors, classes: int) -> "FastTextGruNetwork":
        from trainables.neural.fasttext_gru import FastTextGruNetwork

        return FastTextGruNetwork(
            vectors, classes, hidden_size=self.hidden_size, length=self.length, dropout=self.dropout
        )

    def epoch_seconds(self, size: Size) -> float:
        return 1.5e-5 * min(self.length * size.documents, 2e5 * size.megabytes)
