"""The `committee` model: three linear classifiers whose scores are averaged."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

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
from trainables.subwords import ngram_hashes
from trainables.svm_solver import Margins, margins_of
from trainables.texts import Texts
from trainables.tf_idf import idf_of, weighed
from trainables.utf8 import Indices, buffers_of
from trainables.vocabulary import Vocabulary

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

_NGRAM = 4
_SMOOTHING = 0.3


@dataclass(frozen=True)
class Committee(Model):
    """Two SVMs, on words and on their 4-grams, and naive Bayes, averaged. It finds wrong labels."""

    c: float = 0.2  # low, so that it learns little from a wrong label

    kind = "committee"
    version = 1

    def __post_init__(self) -> None:
        require_positive(self, "c")

    def needs(self, size: Size) -> Needs:
        seconds = size.megabytes * (0.1 + 0.006 * size.classes)
        memory_gb = 0.4 + 0.03 * size.megabytes + size.gb_for_classes(per_word=44)
        return Needs(seconds, memory_gb)

    def fit(self, training: Training) -> Classifier:
        vocabulary, labels = Vocabulary.of(training.texts.tokens), training.labels
        if not vocabulary:
            return Majority.of(training, "the training rows have no words")
        if len(np.unique(labels)) < 2:
            return Majority.of(training, "the training rows have one class")

        ngrams = np.unique(ngram_hashes(*buffers_of(vocabulary.words), _NGRAM)[0])
        counts = _counts(training.texts, vocabulary, ngrams)
        idfs = [idf_of(each) for each in counts]
        words, parts = (weighed(*pair, sublinear=True) for pair in zip(counts, idfs, strict=True))
        on_words, on_parts = (
            _standardised(margins_of(each, training, self.c), each) for each in (words, parts)
        )
        bayes = _standardised(_complement_bayes(words, training), words)
        both = Margins(on_words.weights + bayes.weights, on_words.biases + bayes.biases)
        return _CommitteeClassifier(vocabulary, ngrams, idfs, [both, on_parts])

    def restore(self, state: State, classes: int) -> Classifier:
        return _CommitteeClassifier(
            Vocabulary.listed(state["words"]),
            state["ngrams"],
            [state[f"idf{n}"] for n in range(2)],
            [Margins(state[f"weights{n}"], state[f"biases{n}"]) for n in range(2)],
        )


@dataclass
class _CommitteeClassifier(Classifier):
    vocabulary: Vocabulary
    ngrams: Indices  # their hashes, sorted
    idfs: list[NDArray[np.float32]]  # of words, then of n-grams, as are the margins
    margins: list[Margins]

    def scores(self, texts: Texts) -> ClassScores:
        from scipy.special import softmax

        views = zip(
            _counts(texts, self.vocabulary, self.ngrams), self.idfs, self.margins, strict=True
        )
        votes = sum(own.of(weighed(counts, idf, sublinear=True)) for counts, idf, own in views)
        return np.asarray(softmax(votes / 3, axis=1), np.float32)

    def state(self) -> State:
        state = {"words": self.vocabulary.words.to_pylist(), "ngrams": self.ngrams}
        for n, (idf, own) in enumerate(zip(self.idfs, self.margins, strict=True)):
            state |= {f"idf{n}": idf, f"weights{n}": own.weights, f"biases{n}": own.biases}
        return state


def _counts(texts: Texts, vocabulary: Vocabulary, ngrams: Indices) -> list["csr_matrix"]:
    """Count words and n-grams. An unknown word still has its known n-grams."""
    from scipy.sparse import csr_matrix

    own = Vocabulary.of(texts.tokens)
    hashes, bounds = ngram_hashes(*buffers_of(own.words), _NGRAM)
    known = np.isin(hashes, ngrams)
    places = (
        np.repeat(np.arange(len(own)), np.diff(bounds))[known],
        ngrams.searchsorted(hashes[known]),
    )
    spelling = csr_matrix((np.ones(known.sum(), np.float32), places), (len(own), len(ngrams)))
    return [vocabulary.counts(texts.tokens), own.counts(texts.tokens) @ spelling]


def _complement_bayes(features: "csr_matrix", training: Training) -> Margins:
    """Rennie et al. (2003): a word speaks for a class as far as it is rare in all the others."""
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
