"""Estimating every row's true label from the few rows that were checked.

The evidence is the row's given label, what the given labels of the other rows say about its text,
the class centres that it is near, and the text itself. The checked rows show what each is worth.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from trainables.model import Training
from trainables.remedies.base import NO_CLASS, CheckedRows
from trainables.remedies.centres import Space, centre_chances
from trainables.remedies.gaussian_process import Matrix, View, regress
from trainables.remedies.neighbours import neighbour_means
from trainables.remedies.sources import source_chances
from trainables.sentence_encoder import SentenceEncoder
from trainables.svm_solver import fit_margins
from trainables.term_features import Terms, needs_characters, side_by_side
from trainables.texts import Texts
from trainables.tf_idf import weighed
from trainables.tokens import Tokens
from trainables.utf8 import Indices
from trainables.vocabulary import Vocabulary

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

_C = 0.5  # of the SVM on the given labels
_TOLERANCE = 0.4
_CHARACTERS_SHARE = 6  # of that SVM's features, where words and pairs have 1 each
_OWN_SHARE = 0.8  # of a row's dual. Taking out all of it goes too far, as other rows offset it.
_COMMON = 0.1  # a word in more of the texts than this makes none of them neighbours
_MOST_TEACHERS = 2000  # the regression takes cubic time in the checked rows
_FEWEST_RANDOM = 20
_MOST_UNLIKE = 0.25  # standard deviations
_LEAST_CONFIRMED = 0.2
_USUAL_CALIBRATION = np.array([0.5, 0.3])
_BETWEEN_WORDS = re.compile(r"_|(?<=[a-z])(?=[A-Z])")


def true_label_chances(
    training: Training, checked: CheckedRows, encoder: SentenceEncoder | None = None
) -> Matrix | None:
    """Give each row's probability of being in each class. A checked row's is without its answer.

    Every checked row must have a class, and those of the random sample must come first. Gives None
    if the checked rows are too unlike the others to speak for them.
    """
    from scipy.special import softmax

    labels, classes = training.labels, training.classes
    given = np.eye(classes + 1, classes, dtype=np.float32)[labels]  # all 0 with no label
    features = _Features.of(training, encoder)
    scores = _scores_from_other_rows(features.for_svm(), training)
    if not _speak_for_all(checked, labels, (scores * given).sum(1)):
        return None

    guesses = [given, scores / 2, softmax(2 * scores / (scores.std() or 1), axis=1)]
    guesses += [centre_chances(space, given, checked) for space in features.spaces()]
    if training.votes is not None:
        guesses.append(source_chances(training.votes, checked, classes))
    # A row with no label joins the rows that have the label that it would probably have got.
    views = features.views(scores, groups=np.where(labels == NO_CLASS, scores.argmax(1), labels))
    estimates = _regressed(np.array(guesses), views, checked.take(slice(_MOST_TEACHERS)))
    return _calibrated(estimates, checked.take(checked.most_typical))


@dataclass(frozen=True)
class _Features:
    """The texts and the class names, as each kind of evidence reads them."""

    texts: Texts
    names: Texts
    terms: tuple[Terms, ...]  # words, pairs, and then characters or else parts of words
    tf_idf: tuple["csr_matrix", ...]  # of those terms
    encoder: SentenceEncoder | None

    @classmethod
    def of(cls, training: Training, encoder: SentenceEncoder | None) -> Self:
        texts, names = training.texts, training.names or ("",) * training.classes
        kinds = {"words": 1, "pairs": 2, "characters" if needs_characters(texts) else "parts": 2}
        learnt = (Terms.learn(kind, texts, min_df) for kind, min_df in kinds.items())
        terms, tf_idf = zip(*learnt, strict=True)
        spelt_out = texts.others([_BETWEEN_WORDS.sub(" ", name) for name in names])
        return cls(texts, spelt_out, terms, tf_idf, encoder)

    def for_svm(self) -> "csr_matrix":
        from scipy.sparse import csr_matrix

        blocks = [*self.tf_idf[:2], *map(csr_matrix, self._vectors)]
        shares = [1] * len(blocks) + [_CHARACTERS_SHARE] * len(self._characters)
        return side_by_side(blocks + self._characters, shares)

    def spaces(self) -> Iterator[Space]:
        """Give the spaces in which classes have centres. Sentence vectors are trusted further."""
        of_names = [terms.of(self.names) for terms in self.terms]
        rows, names = (side_by_side(blocks, [1, 1, 1]) for blocks in (self.tf_idf, of_names))
        nearest = neighbour_means(Terms.learn("words", self.texts, max_df=_COMMON)[1])
        yield Space(rows, names.toarray(), nearest, sharpness=2.2, from_neighbours=0.6)
        if self.encoder:
            rows, names = (x.sentence_vectors(self.encoder) for x in (self.texts, self.names))
            nearest = 0.3 * nearest + 0.7 * neighbour_means(rows)
            yield Space(rows, names, nearest, sharpness=3, from_neighbours=0.85)

    def views(self, scores: Matrix, groups: Indices) -> list[View]:
        """Words come without IDF too, since 200 rows can teach only common ones, such as "who"."""
        common_words = _without_idf(self.texts.punctuated_tokens)
        common_pairs = _without_idf(self.texts.token_pairs, min_df=2)
        by_group = (np.ones((len(groups), 1), np.float32), _unit_on_average(scores), common_words)
        for_all = (*by_group, self.tf_idf[0], common_pairs, *self._characters, *self._vectors)
        return [*map(View, for_all), *(View(each, groups) for each in by_group)]

    @property
    def _characters(self) -> list["csr_matrix"]:
        return [self.tf_idf[2]] if self.terms[2].kind == "characters" else []

    @cached_property
    def _vectors(self) -> list[Matrix]:
        if not self.encoder:
            return []
        vectors = self.texts.sentence_vectors(self.encoder)
        return [_unit_on_average(vectors - vectors.mean(0))]


def _speak_for_all(checked: CheckedRows, given: Indices, support: Matrix) -> bool:
    """Rows that were picked as wrong or suspect would teach that most labels are wrong.

    A random sample sets that right. Without one, the chosen rows must confirm some labels, and
    their labels must have about as much `support` from the texts as all labels have.
    """
    chosen = checked.take(checked.was_chosen & (given[checked.rows] != NO_CLASS))
    if not len(chosen) or np.count_nonzero(~checked.was_chosen) >= _FEWEST_RANDOM:
        return True
    usual = support[given != NO_CLASS]
    allowed = usual.std() * max(3 / np.sqrt(len(chosen)), _MOST_UNLIKE)
    is_alike = abs(support[chosen.rows].mean() - usual.mean()) <= allowed
    return bool(is_alike and (given[chosen.rows] == chosen.labels).mean() >= _LEAST_CONFIRMED)


def _regressed(guesses: Matrix, views: list[View], checked: CheckedRows) -> Matrix:
    """Learn the answers from the guesses and the views. Some estimates lie outside 0 and 1."""
    classes = guesses.shape[2]
    guesses -= guesses.mean(2, keepdims=True)
    answers = np.eye(classes, dtype=np.float32)[checked.labels] - np.float32(1 / classes)
    # A chosen row may have been handed in just because its label was wrong. So such rows get
    # trends of their own, and do not teach how far the other rows' labels can be trusted.
    of_checked = guesses[:, checked.rows]
    of_chosen = of_checked[:2] * checked.was_chosen[:, None]
    trends = np.concatenate([of_checked, of_chosen])
    coefficients, added = regress(views, trends, checked.rows, answers)
    shared = coefficients[: len(guesses)].astype(np.float32)
    return np.asarray(np.tensordot(shared, guesses, 1) + added + np.float32(1 / classes))


def _calibrated(estimates: Matrix, checked: CheckedRows) -> Matrix:
    """Make probabilities of the estimates, by the rising curve that suits the checked rows best."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax, softmax

    shapes = np.array([5 * estimates, np.log(estimates.clip(0) + 0.1 / estimates.shape[1])])
    known, answers = shapes[:, checked.rows], np.eye(estimates.shape[1])[checked.labels]

    def loss(slopes: Matrix) -> tuple[float, Matrix]:
        logs, away = (
            log_softmax(np.tensordot(slopes, known, 1), axis=1),
            slopes - _USUAL_CALIBRATION,
        )
        gradient = np.tensordot(known, np.exp(logs) - answers, 2) + away
        return away @ away / 2 - (logs * answers).sum(), gradient

    slopes = minimize(loss, _USUAL_CALIBRATION, jac=True, bounds=[(0.01, None), (0, None)]).x
    return np.asarray(softmax(np.tensordot(slopes.astype(np.float32), shapes, 1), axis=1))


def _scores_from_other_rows(features: "csr_matrix", training: Training) -> Matrix:
    """Score each row nearly as an SVM would that had not seen it, with one fit for all rows.

    A row adds its dual variable to its own score. With the squared hinge loss, that variable is
    2C times the row's slack, so it can be taken out again.
    """
    rows: Indices = np.flatnonzero(training.labels != NO_CLASS)
    labels, classes = training.labels[rows], training.classes
    if len(np.unique(labels)) < 2:
        return np.zeros((len(training.labels), classes), np.float32)
    margins = fit_margins(features[rows], labels, classes, _C, training.seed, _TOLERANCE)
    scores = np.nan_to_num(margins.of(features), neginf=-1)
    signs = 2 * np.eye(classes, dtype=np.float32)[labels] - 1
    scores[rows] -= _OWN_SHARE * 2 * _C * signs * np.maximum(1 - signs * scores[rows], 0)
    return np.asarray(scores - scores.mean(1, keepdims=True))


def _without_idf(tokens: Tokens, min_df: int = 1) -> "csr_matrix":
    counts = Vocabulary.of(tokens, min_df).counts(tokens)
    return weighed(counts, np.ones(counts.shape[1], np.float32), sublinear=True)


def _unit_on_average(rows: Matrix) -> Matrix:
    return np.asarray(rows / (np.sqrt((rows**2).sum(1).mean()) or 1), np.float32)
