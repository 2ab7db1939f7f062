"""Relabelling from checked rows, and the features and the regression that it stands on."""

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import DotProduct, WhiteKernel
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize

from tests.support import tickets
from trainables.model import Training
from trainables.models import MODELS
from trainables.remedies import REMEDIES, neighbours
from trainables.remedies.base import NO_CLASS, CheckedRows
from trainables.remedies.centres import class_shares
from trainables.remedies.gaussian_process import View, regress
from trainables.remedies.true_labels import true_label_chances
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
    assert (repaired.labels == TRUE)[:100].all()
    assert repaired.weights[:100].min() > repaired.weights[100:].max()


def test_nothing_changes_when_no_checked_label_is_wrong():
    repaired = relabelled(HABIT, ROWS[HABIT == TRUE][:100])
    assert (repaired.labels == HABIT).all() and (repaired.weights == 1).all()


def intents(sizes, seed=0):
    """Each class has six words of its own. A text has two of them, and two of any class."""
    random, true = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    random.shuffle(true)
    owners = np.c_[true, true, random.integers(len(sizes), size=(len(true), 2))]
    vocabulary = ["".join(random.choice(list("abcdefghij"), 5)) for _ in range(6 * len(sizes))]
    words = np.array(vocabulary)[6 * owners + random.integers(6, size=owners.shape)]
    return (
        Texts.of([" ".join(each) for each in words]),
        true,
        [" ".join(vocabulary[n : n + 4]) for n in range(0, len(vocabulary), 6)],
    )


def repaired_from(rows, true, training, **parameters):
    checked = CheckedRows(rows, true[rows])
    return REMEDIES["relabel"](**parameters).apply(training, checked, MODELS["svm"]())


def test_classes_that_no_label_and_no_answer_has_are_found_by_their_names():
    texts, true, names = intents([30] * 30)
    random = np.random.default_rng(0)
    given = np.where((true < 8) | (random.random(900) < 0.2), random.integers(8, 30, 900), true)
    rows = np.flatnonzero(true >= 2)[:60]
    repaired = repaired_from(rows, true, Training(texts, given, 30, names=tuple(names)))
    assert (given == true).mean() < 0.65 and (repaired.labels == true).mean() > 0.85
    assert (repaired.labels == true)[true < 2].mean() > 0.5


def test_skewed_classes_are_not_evened_out_and_one_that_the_sample_missed_stays():
    texts, true, _ = intents([500, 40, 40, 20])
    given = np.where((true == 1) & (ROWS % 2 == 0), 0, true)
    rows, training = np.flatnonzero(true < 3)[:100], Training(texts, given, 4)
    plain = repaired_from(rows, true, training)
    aimed = repaired_from(rows, true, training, aim="macro_f1")
    assert (plain.labels == true)[true == 0].mean() > 0.95
    assert (plain.labels == true)[true == 3].mean() > 0.7
    shares = [each.weights[true > 0].sum() / each.weights.sum() for each in (plain, aimed)]
    assert (true > 0).mean() < shares[0] < shares[1]


def test_the_classes_are_taken_for_even_only_where_the_sample_is():
    given, random = np.array([900.0] + [10.0] * 19), np.random.default_rng(0)
    even = class_shares(given, random.multinomial(100, np.full(20, 1 / 20)))
    skewed = class_shares(given, random.multinomial(100, given / given.sum()))
    assert np.abs(even - 1 / 20).max() < 0.02 and skewed[0] > 0.75


def test_rows_with_no_label_get_one_even_if_no_given_label_is_wrong():
    repaired = relabelled(np.where(ROWS >= 300, NO_CLASS, TRUE), ROWS[:100])
    assert (repaired.labels == TRUE)[300:].mean() > 0.9 and (repaired.weights > 0).all()
    assert (repaired.labels == TRUE)[:300].all()


def test_a_checked_rows_guess_does_not_know_its_answer():
    texts, true, _ = intents([30] * 10)
    training = Training(texts, np.where(ROWS[:300] % 3, true, (true + 1) % 10), 10)
    other = np.r_[(true[0] + 5) % 10, true[1:60]]
    first, second = (
        true_label_chances(training, CheckedRows(ROWS[:60], x)) for x in (true[:60], other)
    )
    assert first[0].argmax() == second[0].argmax() and second[0, other[0]] < 0.05


def test_corrections_with_no_sample_change_no_other_label():
    rows = np.flatnonzero(HABIT != TRUE)[:60]
    repaired = relabelled(HABIT, rows, chosen=np.ones(60, bool))
    assert (np.delete(repaired.labels, rows) == np.delete(HABIT, rows)).all()


def test_trusted_rows_that_are_like_the_others_teach_with_no_sample():
    repaired = relabelled(HABIT, ROWS[:100], chosen=np.ones(100, bool))
    assert (repaired.labels == TRUE)[100:].mean() > 0.9


def test_neighbours_are_scikit_learns_and_large_sets_are_searched_by_region(monkeypatch):
    random = np.random.default_rng(0)
    rows = normalize(np.eye(8)[ROWS % 8] + random.normal(size=(600, 8)) / 9).astype(np.float32)
    links = kneighbors_graph(rows, 10, metric="cosine")
    expected = normalize(links + links.T, "l1").toarray()
    np.testing.assert_allclose(neighbours.neighbour_means(rows).toarray(), expected, atol=1e-6)
    monkeypatch.setattr(neighbours, "_MOST_COMPARED", 150)
    assert (neighbours.neighbour_means(rows).toarray()[expected > 0] > 0).mean() > 0.7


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
    np.testing.assert_allclose(found[60:, 0], expected.predict(features[60:]), atol=1e-3)
    without_first = GaussianProcessRegressor(expected.kernel_, optimizer=None)
    without_first.fit(features[1:60], values[1:60])
    np.testing.assert_allclose(found[0, 0], without_first.predict(features[:1]), atol=1e-3)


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
