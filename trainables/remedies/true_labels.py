"""Estimating every row's true label from the few rows that were checked.

There are three kinds of evidence: the row's given label, what the given labels of the other rows
say about its text, and the text itself. The checked rows show what each is worth.
"""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from trainables.model import Training
from trainables.remedies.base import CheckedRows
from trainables.remedies.gaussian_process import Matrix, View, regress
from trainables.svm_solver import fit_margins
from trainables.term_features import Terms, needs_characters, side_by_side
from trainables.tf_idf import weighed
from trainables.tokens import Tokens
from trainables.vocabulary import Vocabulary

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

_C = 0.5  # of the SVM on the given labels
_TOLERANCE = 0.4
_CHARACTERS_SHARE = 6  # of that SVM's features, where words and pairs have 1 each
_OWN_SHARE = 0.8  # of a row's dual. Taking out all of it goes too far, as other rows offset it.


def true_label_chances(
    training: Training, checked: CheckedRows, vectors: NDArray[np.float32] | None = None
) -> Matrix:
    """Estimate each row's chance of being in each class. A row's estimates sum to 1.

    They come from a linear regression, so some lie a little below 0 or above 1. Every checked row
    must have a class. `vectors` are the texts' sentence vectors, where the model has any.
    """
    from scipy.sparse import csr_matrix
    from scipy.special import softmax

    texts, given, classes = training.texts.composed, training.labels, training.classes
    rare_words, rare_pairs = Terms.learn("words", texts)[1], Terms.learn("pairs", texts, 2)[1]
    # Without IDF too, since common words such as "who" are all that 200 rows can teach.
    common_words = _without_idf(texts.punctuated_tokens)
    common_pairs = _without_idf(texts.token_pairs, min_df=2)
    characters = [Terms.learn("characters", texts)[1]] if needs_characters(texts) else []
    dense = [] if vectors is None else [_unit_on_average(vectors - vectors.mean(0))]
    blocks = [rare_words, rare_pairs, *map(csr_matrix, dense)]
    shares = [1] * len(blocks) + [_CHARACTERS_SHARE] * len(characters)

    scores = _scores_from_other_rows(side_by_side(blocks + characters, shares), training)
    one_hot = np.eye(classes, dtype=np.float32) - np.float32(1 / classes)
    chances = softmax(2 * scores / (scores.std() or 1), axis=1) - np.float32(1 / classes)
    trends = np.array([one_hot[given], scores / 2, chances])

    for_all = (np.ones((len(given), 1), np.float32), _unit_on_average(scores), common_words)
    views = [View(each, groups) for each in for_all for groups in (None, given)]
    views += map(View, (rare_words, common_pairs, *characters, *dense))

    # A chosen row may have been handed in just because its label was wrong. So such rows get
    # trends of their own, and do not teach how far the other rows' labels can be trusted.
    of_checked = trends[:, checked.rows]
    of_chosen = of_checked[:2] * checked.was_chosen[:, None]
    coefficients, added = regress(
        views, np.concatenate([of_checked, of_chosen]), checked.rows, one_hot[checked.labels]
    )
    shared = coefficients[: len(trends)].astype(np.float32)
    return np.asarray(np.tensordot(shared, trends, 1) + added + np.float32(1 / classes))


def _scores_from_other_rows(features: "csr_matrix", training: Training) -> Matrix:
    """Score each row nearly as an SVM would that had not seen it, with one fit for all rows.

    A row adds its dual variable to its own score. With the squared hinge loss, that variable is
    2C times the row's slack, so it can be taken out again.
    """
    labels, classes = training.labels, training.classes
    if len(np.unique(labels)) < 2:
        return np.zeros((len(labels), classes), np.float32)
    margins = fit_margins(features, labels, classes, _C, training.seed, _TOLERANCE)
    scores = np.nan_to_num(margins.of(features), neginf=-1)
    signs = 2 * np.eye(classes, dtype=np.float32)[labels] - 1
    scores -= _OWN_SHARE * 2 * _C * signs * np.maximum(1 - signs * scores, 0)
    return np.asarray(scores - scores.mean(1, keepdims=True))


def _without_idf(tokens: Tokens, min_df: int = 1) -> "csr_matrix":
    counts = Vocabulary.of(tokens, min_df).counts(tokens)
    return weighed(counts, np.ones(counts.shape[1], np.float32), sublinear=True)


def _unit_on_average(rows: Matrix) -> Matrix:
    return np.asarray(rows / (np.sqrt((rows**2).sum(1).mean()) or 1), np.float32)
