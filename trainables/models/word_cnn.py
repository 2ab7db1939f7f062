"""The `word-cnn` model: a convolutional network on word vectors."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from trainables.model import NothingToLearn, Size, State, Training, epochs_for, require_positive
from trainables.models.neural import NeuralModel
from trainables.vectors import WordVectors
from trainables.vocabulary import Vocabulary

if TYPE_CHECKING:
    from trainables.neural.word_cnn import WordCnnNetwork


@dataclass(frozen=True)
class WordCnn(NeuralModel):
    """Word vectors, one convolution, global max pooling and optional dense layers (PyTorch)."""

    learning_rate: float = 0.005
    dim: int = 100
    filters: int = 100
    window: int = 3
    dense_layers: int = 0
    dense_size: int = 100
    length_percentile: float = 90  # texts are cut to this percentile of the training lengths
    min_df: int = 2
    max_words: int = 100_000

    kind = "word-cnn"
    version = 2
    takes_vectors = True

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, "dim", "filters", "window", "dense_size", "min_df", "max_words")
        if self.dense_layers < 0:
            raise ValueError("dense_layers must be 0 or more")
        if not 0 < self.length_percentile <= 100:
            raise ValueError("length_percentile must be above 0 and at most 100")

    def network(self, training: Training) -> "WordCnnNetwork":
        tokens = training.texts.tokens
        vocabulary = Vocabulary.of(tokens, self.min_df, most=self.max_words)
        if not vocabulary:
            raise NothingToLearn(f"no word is in {self.min_df} or more training rows")
        length = int(np.ceil(np.percentile(tokens.lengths, self.length_percentile)))
        return self._network(vocabulary, length, training.classes, training.vectors)

    def rebuilt(self, state: State, classes: int) -> "WordCnnNetwork":
        sized = replace(self, dim=state["embedding.weight"].shape[1])
        return sized._network(Vocabulary.listed(state["words"]), state["length"], classes)

    def _network(
        self, vocabulary: Vocabulary, length: int, classes: int, vectors: WordVectors | None = None
    ) -> "WordCnnNetwork":
        from trainables.neural.word_cnn import WordCnnNetwork

        return WordCnnNetwork(
            vocabulary,
            length,
            classes,
            vectors,
            dim=self.dim,
            filters=self.filters,
            window=self.window,
            dense_layers=self.dense_layers,
            dense_size=self.dense_size,
            dropout=self.dropout,
        )

    def epoch_seconds(self, size: Size) -> float:
        # The convolution is paid for each distinct word of a batch, and long texts repeat theirs.
        words = 5.3e-4 * self.window * (size.documents * size.megabytes) ** 0.5
        return float(size.documents * (1.5e-5 + 2.5e-3 / self.batch_size) + words)

    def default_epochs(self, documents: int) -> int:
        # More than six passes overfit, unless the corpus is so small that they make few steps.
        fewest = epochs_for(10_000, documents, fewest=2, most=40)
        return epochs_for(50_000, documents, fewest, most=max(fewest, 6))
