"""The fits that the benchmarks of neural models share."""

from typing import Any

import numpy as np
import pyarrow as pa

from trainables.model import Training
from trainables.models import MODELS
from trainables.texts import Texts
from trainables.vectors import WordVectors

KINDS = ("word-cnn", "char-cnn", "fasttext-gru", "char-word-rnn", "char-word-attention")


def trial(kind: str, table: pa.Table, documents: int, epochs: int) -> tuple[Any, Training]:
    random, vectors = np.random.default_rng(0), None
    sample = table.take(random.permutation(len(table))[:documents])
    classes, labels = np.unique(sample["label"].to_pylist(), return_inverse=True)
    if kind == "fasttext-gru":  # their values do not change the work
        matrix = random.standard_normal((100_000, 300), np.float32)
        vectors = WordVectors(pa.array(["the"], pa.large_string()), matrix, ngrams=(5, 5))
    return MODELS[kind](epochs=epochs), Training(
        Texts.of(sample["text"]), labels, len(classes), vectors=vectors
    )


def agree(loss: float, other: float) -> bool:
    """Batches and dropout differ, so two fits of one model do not end alike."""
    return abs(loss / other - 1) < 0.1
