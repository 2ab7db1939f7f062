"""The `svm` model: a linear SVM on TF-IDF."""

from dataclasses import dataclass

import numpy as np

from trainables.model import (
    Classifier,
    Majority,
    Model,
    Needs,
    Size,
    State,
    Training,
    require_positive,
)
from trainables.svm_solver import margins_of
from trainables.term_features import (
    TermClassifier,
    Terms,
    needs_characters,
    with_characters,
)


@dataclass(frozen=True)
class Svm(Model):
    """A linear support vector machine on the TF-IDF of words, or of characters."""

    c: float = 1.0
    min_df: int = 1  # keep terms that are in at least this many documents
    max_df: float = 1.0  # and in at most this share of them

    kind = "svm"
    version = 3

    def __post_init__(self) -> None:
        require_positive(self, "c", "min_df")
        if not 0 < self.max_df <= 1:
            raise ValueError("max_df is a share of the documents: above 0 and at most 1")

    def needs(self, size: Size) -> Needs:
        seconds = size.megabytes * (0.008 + 0.0003 * size.classes) + 1.2e-5 * size.documents
        memory_gb = 0.4 + 0.01 * size.megabytes + size.gb_for_classes(per_word=8)
        return with_characters(Needs(seconds, memory_gb), size)

    def fit(self, training: Training) -> Classifier:
        texts, limits, c = training.texts, (self.min_df, self.max_df), self.c
        if needs_characters(texts):
            terms, features = Terms.learn("characters", texts, *limits)
            c /= 2  # A text has many more n-grams than words, by which to learn a wrong label.
        else:
            terms, features = Terms.learn("words", texts, *limits, sublinear=False)
        if not terms.vocabulary:
            return Majority.of(training, "no word is within min_df and max_df")
        if len(np.unique(training.labels)) < 2:
            return Majority.of(training, "the training rows have one class")

        margins = margins_of(features, training, c)
        return TermClassifier([terms], [margins.weights], margins.biases, margins.warning)

    def restore(self, state: State, classes: int) -> Classifier:
        return TermClassifier.restore(state)
