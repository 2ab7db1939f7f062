"""The `svm` model: a linear SVM on TF-IDF."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from trainables.model import (
    Classifier,
    ClassScores,
    Majority,
    Model,
    Needs,
    Size,
    State,
    Training,
    require_positive,
)
from trainables.svm_solver import Margins, margins_of
from trainables.texts import Texts
from trainables.tf_idf import idf_of, weighed
from trainables.vocabulary import Vocabulary


@dataclass(frozen=True)
class Svm(Model):
    """A linear support vector machine on the TF-IDF of single words."""

    c: float = 1.0
    min_df: int = 1  # keep words that are in at least this many documents
    max_df: float = 1.0  # and in at most this share of them

    kind = "svm"
    version = 2

    def __post_init__(self) -> None:
        require_positive(self, "c", "min_df")
        if not 0 < self.max_df <= 1:
            raise ValueError("max_df is a share of the documents: above 0 and at most 1")

    def needs(self, size: Size) -> Needs:
        seconds = size.megabytes * (0.02 + 0.002 * size.classes)
        memory_gb = 0.4 + 0.01 * size.megabytes + size.gb_for_classes(per_word=8)
        return Needs(seconds, memory_gb)

    def fit(self, training: Training) -> Classifier:
        vocabulary = Vocabulary.of(training.texts.tokens, self.min_df, self.max_df)
        if not vocabulary:
            return Majority.of(training, "no word is within min_df and max_df")
        if len(np.unique(training.labels)) < 2:
            return Majority.of(training, "the training rows have one class")

        counts = vocabulary.counts(training.texts.tokens)
        idf = idf_of(counts)
        margins = margins_of(weighed(counts, idf), training, self.c)
        classifier = _SvmClassifier(vocabulary, idf, margins)
        classifier.warning = margins.warning
        return classifier

    def restore(self, state: State, classes: int) -> Classifier:
        margins = Margins(state["weights"], state["biases"])
        return _SvmClassifier(Vocabulary.listed(state["words"]), state["idf"], margins)


@dataclass
class _SvmClassifier(Classifier):
    vocabulary: Vocabulary
    idf: NDArray[np.float32]
    margins: Margins

    def scores(self, texts: Texts) -> ClassScores:
        return self.margins.of(weighed(self.vocabulary.counts(texts.tokens), self.idf))

    def state(self) -> State:
        arrays = {"idf": self.idf, "weights": self.margins.weights, "biases": self.margins.biases}
        return {"words": self.vocabulary.words.to_pylist(), **arrays}
