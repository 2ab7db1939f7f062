from dataclasses import dataclass

import numpy as np

from trainables.model import (
    Classifier,
    Majority,
    Model,
    Needs,
    Size,
    Training,
    epochs_for,
    require_positive,
)
from trainables.vocabulary import Vocabulary


@dataclass(frozen=True)
class WordCnn(Model):
    """Word vectors, one convolution, global max pooling and optional dense layers (PyTorch)."""

    epochs: int | None = None  # by default from 2 to 40, more for a smaller corpus
    learning_rate: float = 0.005
    batch_size: int = 32
    dim: int = 100
    filters: int = 100
    window: int = 3
    dense_layers: int = 0
    dense_size: int = 100
    dropout: float = 0.5
    length_percentile: float = 90  # texts are cut to this percentile of the training lengths
    min_df: int = 2
    max_words: int = 100_000

    kind = "word-cnn"
    version = 1
    takes_vectors = True

    def __post_init__(self) -> None:
        require_positive(self, "epochs", "learning_rate", "batch_size", "dim", "filters", "window")
        require_positive(self, "dense_size", "min_df", "max_words")
        if self.dense_layers < 0:
            raise ValueError("dense_layers must be 0 or more")
        if not 0 <= self.dropout < 1:
            raise ValueError("dropout must be at least 0 and below 1")
        if not 0 < self.length_percentile <= 100:
            raise ValueError("length_percentile must be above 0 and at most 100")

    def needs(self, size: Size) -> Needs:
        epoch = 1e-4 * size.documents + (0.07 + 0.015 * self.window) * size.megabytes
        seconds = epoch * self._epochs(size.documents)
        return Needs(seconds, memory_gb=0.8 + 0.005 * size.megabytes, gpu=0.25)

    def fit(self, training: Training) -> Classifier:
        from trainables.neural.loop import Schedule, train
        from trainables.neural.word_cnn import WordCnnNetwork

        tokens = training.texts.tokens
        vocabulary = Vocabulary.of(tokens, self.min_df, most=self.max_words)
        if not vocabulary:
            return Majority(training, f"no word is in {self.min_df} or more training rows")
        length = int(np.ceil(np.percentile(tokens.lengths, self.length_percentile)))
        return train(
            lambda: WordCnnNetwork(self, vocabulary, length, training.classes, training.vectors),
            training,
            Schedule(self._epochs(len(training.texts)), self.batch_size, self.learning_rate),
        )

    def _epochs(self, documents: int) -> int:
        # More than six passes overfit, unless the corpus is so small that they make few steps.
        fewest = epochs_for(10_000, documents, fewest=2, most=40)
        return self.epochs or epochs_for(50_000, documents, fewest, most=max(fewest, 6))
