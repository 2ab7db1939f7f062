"""What holds for every model."""

import pickle
import random
from functools import cache

import numpy as np
import pyarrow as pa
import pytest
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from tests.support import tickets
from trainables.model import Training, restored
from trainables.models import MODELS
from trainables.skipgram import Skipgram
from trainables.svm_solver import fit_margins
from trainables.texts import Texts
from trainables.vectors import WordVectors

STRINGS = list(tickets(400)["text"])
LABELS = np.arange(400) % 3
TRAIN, TEST = Texts.of(STRINGS[:300]), Texts.of(STRINGS[300:])
SMALLER = {
    "fasttext": {"epochs": 30},
    "word-cnn": {"dim": 32, "filters": 32, "epochs": 8},
    "char-cnn": {"filters": 64, "epochs": 12, "learning_rate": 0.01},
    "fasttext-gru": {"dim": 16, "hidden_size": 32, "epochs": 10, "learning_rate": 0.02},
} | {
    kind: {"filters": 64, "hidden_size": 32, "epochs": 10, "learning_rate": 0.01}
    for kind in ("char-word-rnn", "char-word-attention")
}
PRETRAINED = ("transformer", "encoder")  # these have tests of their own
every_model = pytest.mark.parametrize("kind", [kind for kind in MODELS if kind not in PRETRAINED])


@cache
def learnt_vectors():
    return Skipgram(16).learn(TRAIN)


def fit(kind, texts=TRAIN, labels=LABELS[:300], classes=3, **options):
    if MODELS[kind].needs_vectors and texts is TRAIN:  # It would learn the same ones in each fit.
        options.setdefault("vectors", learnt_vectors())
    return MODELS[kind](**SMALLER.get(kind, {})).fit(Training(texts, labels, classes, **options))


@cache
def fitted(kind):
    return fit(kind)


def global_state():
    generators = random.getstate(), np.random.get_state(), torch.get_rng_state().tolist()
    return pickle.dumps(generators), np.geterr(), torch.get_num_threads(), torch.is_grad_enabled()


@cache
def with_other_seed(kind):
    """Its scores, and whether fitting and scoring left the global state as it was."""
    before = global_state()
    return fit(kind, seed=1).scores(TEST), global_state() == before


@every_model
def test_a_fit_leaves_the_state_of_python_numpy_and_torch_as_it_was(kind):
    assert with_other_seed(kind)[1]


@every_model
def test_a_small_corpus_is_learnt_and_the_seed_matters(kind):
    scores = fitted(kind).scores(TEST)
    assert (scores.argmax(1) == LABELS[300:]).mean() > 0.9
    assert not np.array_equal(with_other_seed(kind)[0], scores)


@every_model
def test_a_documents_scores_do_not_depend_on_the_others(kind):
    classifier = fitted(kind)
    strings = ["", "unknown", STRINGS[0][:11], STRINGS[1], " ".join(STRINGS[:9])]
    alone = np.concatenate([classifier.scores(Texts.of([text])) for text in strings])
    np.testing.assert_allclose(classifier.scores(Texts.of(strings)), alone, atol=1e-5)


@every_model
def test_a_fit_repeats_and_held_out_rows_of_its_set_do_not_sway_it(kind):
    whole = Texts.of(["other words first", *STRINGS[::-1]])
    fold = whole.take(400 - np.arange(300))
    np.testing.assert_array_equal(fit(kind, fold).scores(TEST), fitted(kind).scores(TEST))


@every_model
def test_a_classifier_is_restored_from_its_state(kind):
    again = restored(MODELS[kind](**SMALLER.get(kind, {})), fitted(kind).state(), 3)
    np.testing.assert_array_equal(again.scores(TEST), fitted(kind).scores(TEST))


@every_model
def test_a_class_without_rows_keeps_its_column(kind):
    predicted = (
        fit(kind, labels=np.array([0, 2, 3])[LABELS[:300]], classes=4).scores(TEST).argmax(1)
    )
    assert set(predicted) == {0, 2, 3}


@every_model
def test_with_no_words_left_the_commonest_class_is_predicted_and_that_is_said(kind):
    classifier = fit(kind, Texts.of(["", " ", "\n"]), np.array([1, 0, 1]), 2)
    assert set(classifier.scores(TEST).argmax(1)) == {1}
    assert "commonest class" in classifier.warning


@every_model
def test_one_class_is_no_error(kind):
    assert set(fit(kind, labels=np.full(300, 2)).scores(TEST).argmax(1)) == {2}


def test_the_svm_is_scikit_learns_pipeline_within_its_tolerance():
    plain = make_pipeline(TfidfVectorizer(), LinearSVC())
    expected = plain.fit(STRINGS[:300], LABELS[:300]).decision_function(STRINGS[300:])
    np.testing.assert_allclose(fit("svm").scores(TEST), expected, atol=0.05)


@pytest.mark.parametrize("classes", [2, 3, 11])
def test_the_solver_reaches_liblinears_optimum(classes):
    features = TfidfVectorizer(dtype=np.float32).fit_transform([*STRINGS, ""])
    labels = np.random.default_rng(0).integers(classes, size=401)
    expected = LinearSVC(C=0.7, tol=1e-7).fit(features, labels).decision_function(features)
    found = fit_margins(features, labels, classes, 0.7, seed=0, tolerance=1e-4).of(features)
    np.testing.assert_allclose(found[:, 1] if classes == 2 else found, expected, atol=1e-3)


def test_no_text_passes_for_a_fasttext_label_or_line_end():
    tricky = Texts.of([f"__label__9 #1 </s>\n{text}" for text in STRINGS[:300]])
    scores = fit("fasttext", tricky).scores(Texts.of([f"</s>\n{text}" for text in STRINGS[300:]]))
    assert (scores.argmax(1) == LABELS[300:]).mean() > 0.9
    np.testing.assert_allclose(scores.sum(1), 1, atol=1e-3)


@pytest.mark.parametrize("kind", ["fasttext", "word-cnn"])
@pytest.mark.parametrize("known", [["red", "blue", "unused"], ["unused"]])
def test_pretrained_vectors_of_any_size_and_coverage_are_taken(kind, known):
    matrix = np.random.default_rng(0).normal(size=(len(known), 7)).astype(np.float32)
    vectors = WordVectors(pa.array(known, pa.large_string()), matrix)
    texts, labels = Texts.of(["red one", "blue one"] * 50), np.array([0, 1] * 50)
    scores = fit(kind, texts, labels, 2, vectors=vectors).scores(texts)
    assert (scores.argmax(1) == labels).all()
    other = WordVectors(vectors.words, -matrix)
    assert np.array_equal(scores, fit(kind, texts, labels, 2, vectors=other).scores(texts)) == (
        len(known) == 1
    )
