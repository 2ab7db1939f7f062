"""Relabelling from checked rows, and the features and the regression that it stands on."""

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import DotProduct, WhiteKernel

from tests.support import tickets
from trainables.model import Training
from trainables.models import MODELS
from trainables.remedies import REMEDIES
from trainables.remedies.base import NO_CLASS, CheckedRows
from trainables.remedies.gaussian_process import View, regress
from trainables.texts import Texts
from trainables.vocabulary import Vocabulary

ROWS = np.arange(600)
TEXTS = Texts.of(list(tickets(600)["text"]))
TRUE = ROWS % 3
# A habit that a model learns too: most rows of class 0 are given class 1.
HABIT = np.where((TRUE == 0) & (ROWS % 5 > 0), 1, TRUE)


def relabelled(given, rows, labels=None, classes=3, chosen=None):
    checked = CheckedRows(rows, TRUE[rows] if labels is None else labels, chosen)
    return REMEDIES["relabel"]().apply(Training(TEXTS, given, classes), checked, MODELS["svm"]())


def test_a_habit_is_undone_in_rows_that_were_not_checked():
    repaired = relabelled(HABIT, ROWS[:100])
    assert (HABIT == TRUE).mean() < 0.75
    assert (repaired.labels == TRUE)[100:].mean() > 0.9
    assert (repaired.labels == TRUE)[:100].all() and (repaired.weights[:100] == 3).all()


def test_nothing_changes_when_no_checked_label_is_wrong():
    repaired = relabelled(HABIT, ROWS[HABIT == TRUE][:100])
    assert (repaired.labels == HABIT).all() and (repaired.weights == 1).all()


def test_a_class_with_few_checked_rows_keeps_its_labels_and_its_weight():
    given = np.where(ROWS >= 570, 3, HABIT)
    repaired = relabelled(given, np.append(ROWS[:100], 570), classes=4)
    assert (repaired.labels[571:] == 3).all() and repaired.labels[570] == TRUE[570]
    assert 0.8 < repaired.weights[571:].mean() < 1.2


def test_a_row_of_no_class_gets_weight_0():
    repaired = relabelled(HABIT, ROWS[:100], np.where(ROWS[:100] == 7, NO_CLASS, TRUE[:100]))
    assert np.flatnonzero(repaired.weights == 0).tolist() == [7]


def test_fixes_of_wrong_labels_alone_do_not_teach_that_all_labels_are_wrong():
    random = np.random.default_rng(0)
    true = random.integers(3, size=600)  # the text says nothing, so only the given label can
    given = np.where(ROWS % 4 == 0, (true + 1) % 3, true)
    rows = np.append(ROWS[:60], ROWS[60::4])
    repaired = relabelled(given, rows, true[rows], chosen=rows >= 60)
    others = np.setdiff1d(ROWS, rows)
    assert (repaired.labels == true)[others].mean() > 0.9


def test_the_regression_is_scikit_learns_gaussian_process():
    random = np.random.default_rng(0)
    features = random.normal(size=(80, 5)) / 2
    values = features @ random.normal(size=5) / 3 + random.normal(size=80) / 4
    targets, rows = np.column_stack([values, -values])[:60], np.arange(60)
    _, found = regress([View(features)], np.zeros((1, 60, 2)), rows, targets)
    kernel = 1.0 * DotProduct(0, "fixed") + WhiteKernel()
    with np.errstate(divide="ignore"):
        expected = GaussianProcessRegressor(kernel).fit(features[:60], values[:60])
    np.testing.assert_allclose(found[:, 0], expected.predict(features), atol=1e-3)


def test_a_view_by_group_predicts_with_its_own_kernel():
    random = np.random.default_rng(0)
    view, duals = View(random.normal(size=(30, 4)), ROWS[:30] % 3), random.normal(size=(10, 2))
    expected = view.kernel(ROWS[:30])[:, :10] @ duals
    np.testing.assert_allclose(view.predict(ROWS[:10], duals), expected)


def test_pairs_and_parts_are_those_that_scikit_learn_counts():
    strings = ["Who is it?", "", "parcel parcels, it is", "x"]
    texts = Texts.of(strings).take(np.array([3, 0, 1, 2]))
    assert texts.token_pairs.words.take(texts.token_pairs.ids[:6]).to_pylist() == [
        *(" who", "who is", "is it", "it ?", "? "),
        " ",
    ]
    assert texts.token_pairs.lengths.tolist() == [2, 5, 1, 6]
    found = Vocabulary.of(texts.word_parts).counts(texts.word_parts).toarray()[1:]
    plain = [text.replace("?", "").replace(",", "") for text in strings[:3]]
    expected = CountVectorizer(analyzer="char_wb", ngram_range=(4, 4)).fit_transform(plain)
    np.testing.assert_array_equal(found @ found.T, (expected @ expected.T).toarray())
