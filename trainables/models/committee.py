"""The `committee` model: linear classifiers whose scores are averaged."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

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
from trainables.term_features import TermClassifier, Terms, needs_characters, with_characters
from trainables.texts import Texts

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

_SMOOTHING = 0.3
_Member = Callable[["csr_matrix", Training], Margins]


@dataclass(frozen=True)
class Committee(Model):
    """SVMs and naive Bayes, on words and on their characters, averaged. It finds wrong labels."""

    c: float = 0.2  # low, so that it learns little from a wrong label

    kind = "committee"
    version = 2

    def __post_init__(self) -> None:
        require_positive(self, "c")

    def needs(self, size: Size) -> Needs:
        seconds = size.megabytes * (0.1 + 0.006 * size.classes)
        memory_gb = 0.4 + 0.03 * size.megabytes + size.gb_for_classes(per_word=44)
        return with_characters(Needs(seconds, memory_gb), size)

    def fit(self, training: Training) -> Classifier:
        texts = training.texts
        if not texts.tokens.lengths.any():
            return Majority.of(training, "the training rows have no words")
        if len(np.unique(training.labels)) < 2:
            return Majority.of(training, "the training rows have one class")

        svm = partial(margins_of, c=self.c)
        members: dict[str, list[_Member]] = {"words": [svm, _complement_bayes], "parts": [svm]}
        if needs_characters(texts):
            members = {"characters": [svm, _complement_bayes]}
        count = sum(map(len, members.values()))
        terms, weights, biases = [], [], np.zeros(training.classes, np.float32)
        for kind, own in members.items():
            known, features = Terms.learn(kind, texts)
            fitted = [_standardised(fit(features, training), features) for fit in own]
            terms.append(known)
            weights.append(np.sum([each.weights for each in fitted], axis=0) / count)
            biases += sum(each.biases for each in fitted) / count
        return _CommitteeClassifier(terms, weights, biases)

    def restore(self, state: State, classes: int) -> Classifier:
        return _CommitteeClassifier.restore(state)


class _CommitteeClassifier(TermClassifier):
    def scores(self, texts: Texts) -> ClassScores:
        from scipy.special import softmax

        return np.asarray(softmax(super().scores(texts), axis=1), np.float32)


def _complement_bayes(features: "csr_matrix", training: Training) -> Margins:
    """Rennie et al. (2003): a term speaks for a class as far as it is rare in all the others."""
    from scipy.sparse import identity

    members = identity(training.classes, format="csr")[training.labels]
    if training.weights is not None:
        members.data *= training.weights
    inside = (features.T @ members).toarray()
    outside = inside.sum(1, keepdims=True) - inside + _SMOOTHING
    biases = np.where(np.bincount(training.labels, minlength=training.classes), 0, -np.inf)
    return Margins(-np.log(outside / outside.sum(0)).astype(np.float32), biases.astype(np.float32))


def _standardised(margins: Margins, features: "csr_matrix") -> Margins:
    """Scale a member, so that all members' scores on the training rows have the same spread."""
    scores = margins.of(features)[:, np.isfinite(margins.biases)]
    spread = (scores - scores.mean(1, keepdims=True)).std() if features.nnz else 0
    scale = np.float32(spread if spread > 1e-4 else 1)
    return Margins(margins.weights / scale, margins.biases / scale)
