"""The `ngram-svm` model: a linear SVM that also reads word order, punctuation and word parts."""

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
from trainables.svm_solver import fit_margins
from trainables.term_features import (
    TermClassifier,
    Terms,
    needs_characters,
    scales_of,
    side_by_side,
    with_characters,
)

_SHARES = {"words": 1, "pairs": 1, "parts": 1, "characters": 6}
_MIN_DF = {"pairs": 2}  # Most pairs occur once, and teach nothing.
_TOLERANCE = 0.4  # of the solver. A tighter one takes longer, and scores the same.


@dataclass(frozen=True)
class NgramSvm(Model):
    """A linear SVM on the TF-IDF of words, pairs of tokens, and n-grams of characters."""

    c: float = 1.0

    kind = "ngram-svm"
    version = 2

    def __post_init__(self) -> None:
        require_positive(self, "c")

    def needs(self, size: Size) -> Needs:
        seconds = size.megabytes * (0.1 + 0.008 * size.classes)
        memory_gb = 0.4 + 0.04 * size.megabytes + size.gb_for_classes(per_word=36)
        return with_characters(Needs(seconds, memory_gb), size)

    def fit(self, training: Training) -> Classifier:
        if not training.texts.punctuated_tokens.lengths.any():
            return Majority.of(training, "the training rows have no words")
        if len(np.unique(training.labels)) < 2:
            return Majority.of(training, "the training rows have one class")

        texts, kinds = training.texts, ["words", "pairs", "parts"]
        if needs_characters(texts):
            kinds.append("characters")
        terms, blocks = zip(*(Terms.learn(x, texts, _MIN_DF.get(x, 1)) for x in kinds), strict=True)
        shares = [_SHARES[kind] for kind in kinds]
        features = side_by_side(blocks, shares)
        labels, classes, seed = training.labels, training.classes, training.seed
        margins = fit_margins(features, labels, classes, self.c, seed, _TOLERANCE, training.weights)
        weights = np.split(margins.weights, np.cumsum([len(x.vocabulary) for x in terms])[:-1])
        for own, scale in zip(weights, scales_of(shares), strict=True):
            own *= scale  # so that new texts need no scaling
        return TermClassifier(terms, weights, margins.biases, margins.warning)

    def restore(self, state: State, classes: int) -> Classifier:
        return TermClassifier.restore(state)
