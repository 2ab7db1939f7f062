"""The `ngram-svm` model: a linear SVM that also reads word order, punctuation and word parts."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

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
from trainables.svm_solver import Margins, fit_margins
from trainables.term_features import Terms, side_by_side
from trainables.texts import Texts
from trainables.tokens import Tokens
from trainables.vocabulary import Vocabulary

_MIN_DF = (1, 2, 1)  # of words, pairs and parts. Most pairs occur once, and teach nothing.
_TOLERANCE = 0.4  # of the solver. A tighter one takes longer, and scores the same.


@dataclass(frozen=True)
class NgramSvm(Model):
    """A linear SVM on the TF-IDF of words, pairs of tokens, and 4-grams of characters."""

    c: float = 1.0

    kind = "ngram-svm"
    version = 1

    def __post_init__(self) -> None:
        require_positive(self, "c")

    def needs(self, size: Size) -> Needs:
        seconds = size.megabytes * (0.1 + 0.008 * size.classes)
        memory_gb = 0.4 + 0.04 * size.megabytes + size.gb_for_classes(per_word=36)
        return Needs(seconds, memory_gb)

    def fit(self, training: Training) -> Classifier:
        if not training.texts.punctuated_tokens.lengths.any():
            return Majority.of(training, "the training rows have no words")
        if len(np.unique(training.labels)) < 2:
            return Majority.of(training, "the training rows have one class")

        learnt = list(map(Terms.learn, _tokens_of(training.texts), _MIN_DF))
        features = side_by_side([terms.tf_idf(counts) for terms, counts in learnt])
        labels, classes, seed = training.labels, training.classes, training.seed
        margins = fit_margins(features, labels, classes, self.c, seed, _TOLERANCE, training.weights)
        classifier = _NgramClassifier([terms for terms, _ in learnt], margins)
        classifier.warning = margins.warning
        return classifier

    def restore(self, state: State, classes: int) -> Classifier:
        listed = map(Vocabulary.listed, (state["words"], state["pairs"]))
        vocabularies = (*listed, Vocabulary(pa.array(state["parts"])))
        terms = [Terms(each, state[f"idf{n}"]) for n, each in enumerate(vocabularies)]
        return _NgramClassifier(terms, Margins(state["weights"], state["biases"]))


@dataclass
class _NgramClassifier(Classifier):
    terms: list[Terms]  # words, pairs and parts
    margins: Margins

    def scores(self, texts: Texts) -> ClassScores:
        kinds = zip(self.terms, _tokens_of(texts), strict=True)
        blocks = [terms.tf_idf(terms.vocabulary.counts(tokens)) for terms, tokens in kinds]
        return self.margins.of(side_by_side(blocks))

    def state(self) -> State:
        words, pairs, parts = (each.vocabulary.words for each in self.terms)
        return {
            "words": words.to_pylist(),
            "pairs": pairs.to_pylist(),
            "parts": parts.to_numpy(),
            **{f"idf{n}": each.idf for n, each in enumerate(self.terms)},
            "weights": self.margins.weights,
            "biases": self.margins.biases,
        }


def _tokens_of(texts: Texts) -> tuple[Tokens, Tokens, Tokens]:
    return texts.tokens, texts.token_pairs, texts.word_parts
