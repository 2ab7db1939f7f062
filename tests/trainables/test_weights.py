"""Every model heeds the weights of its training rows."""

import numpy as np
import pytest
from scipy.sparse import hstack
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from tests.support import tickets
from trainables.estimator import fit_estimator
from trainables.model import Training
from trainables.models import MODELS
from trainables.svm_solver import fit_margins
from trainables.texts import Texts

STRINGS = list(tickets(150)["text"])
TRUE = np.arange(150) % 3
NAMES = ("a", "b", "c")
# Each text is there three times. Its one true label is outvoted, unless weights count.
OUTVOTED = Training(
    Texts.of(STRINGS * 3), np.concatenate([TRUE, *[(TRUE + 1) % 3] * 2]), 3, names=NAMES
)
WEIGHTS = np.repeat([1, 0.02, 0.02], 150)


def accuracy(classifier):
    return (classifier.scores(Texts.of(STRINGS)).argmax(1) == TRUE).mean()


@pytest.mark.parametrize(
    "model",
    [
        MODELS["svm"](),
        MODELS["ngram-svm"](),
        MODELS["committee"](),
        MODELS["fasttext"](epochs=10),
        MODELS["word-cnn"](epochs=3, dim=16, learning_rate=0.01, patience=1),
    ],
    ids=lambda model: model.kind,
)
def test_heavy_rows_outweigh_many_light_ones(model):
    assert accuracy(model.fit(OUTVOTED.weighted(WEIGHTS))) > 0.9
    assert accuracy(model.fit(OUTVOTED)) < 0.2


def test_an_estimator_gets_sample_weight_or_else_repeated_rows():
    def bayes():
        return make_pipeline(TfidfVectorizer(), MultinomialNB())

    def neighbours():
        return make_pipeline(TfidfVectorizer(), KNeighborsClassifier(3))

    weighted = OUTVOTED.weighted(WEIGHTS)
    expected = bayes().fit(STRINGS * 3, OUTVOTED.labels, multinomialnb__sample_weight=WEIGHTS)
    found = fit_estimator(bayes, weighted).scores(Texts.of(STRINGS))
    np.testing.assert_allclose(found, expected.predict_proba(STRINGS), atol=1e-5)
    assert accuracy(fit_estimator(neighbours, weighted)) > 0.9


def test_the_solver_reaches_liblinears_optimum_for_weighted_rows_of_any_length():
    random = np.random.default_rng(0)
    words = TfidfVectorizer().fit_transform(STRINGS)
    features = hstack([words, random.normal(size=(150, 4))], "csr", np.float32)
    labels, weights = random.integers(3, size=150), random.uniform(0.1, 3, 150).astype(np.float32)
    expected = LinearSVC(C=0.7, tol=1e-7, max_iter=10**5).fit(features, labels, weights)
    unsorted = features[:, ::-1].sorted_indices()[:, ::-1]  # as the counts of words are
    assert not unsorted.has_sorted_indices
    found = fit_margins(unsorted, labels, 3, 0.7, 0, 1e-4, weights, unit_rows=False)
    np.testing.assert_allclose(found.of(features), expected.decision_function(features), atol=1e-3)


def test_resampling_repeats_each_row_in_proportion_to_its_weight():
    weights = np.random.default_rng(0).exponential(size=150)
    rows = Training(Texts.of(STRINGS), np.arange(150), 150).weighted(weights).resampled()
    counts = np.bincount(rows.labels, minlength=150)
    assert counts.sum() == 150
    assert np.abs(counts - weights / weights.mean()).max() < 1


def test_a_row_of_weight_0_is_left_out_and_other_bad_weights_are_refused():
    kept = OUTVOTED.weighted(np.repeat([1, 0, 0], 150))
    assert kept.texts.strings.to_pylist() == STRINGS and kept.weights is None
    for bad in (-1, np.nan):
        with pytest.raises(ValueError, match="above 0"):
            OUTVOTED.weighted(np.full(450, bad))
