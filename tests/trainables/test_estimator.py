"""Whatever a user's estimator returns is read rightly, or refused."""

import random
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from trainables.estimator import fit_estimator
from trainables.estimator_classifier import EstimatorClassifier
from trainables.model import Training
from trainables.texts import Texts

NAMES = ("ant", "bee", "cow")


def fitted(make, classes, names=NAMES):
    """Each text is the name of its class."""
    labels = np.arange(30) % classes
    return fit_estimator(make, Training(Texts.of([NAMES[x] for x in labels]), labels, len(names), names=names))  # fmt: skip


def estimator(**members):
    return lambda: SimpleNamespace(fit=lambda texts, labels: None, **members)


def chances(texts, order=NAMES[:2]):
    return np.array([[0.75 if text == name else 0.25 for name in order] for text in texts])


TWO = Texts.of(["ant", "bee"])


@pytest.mark.parametrize(
    "members",
    [
        {"predict_proba": lambda texts: chances(texts)[:, 1]},
        {"predict_proba": lambda texts: chances(texts)[:, 1:]},
        {"predict_proba": lambda texts: chances(texts)[:, 0], "classes_": ["bee", "ant"]},
        {"predict_proba": lambda texts: iter(chances(texts).tolist()), "classes_": None},
        {"predict_proba": lambda texts: pd.DataFrame(chances(texts))},
        {"predict_proba": lambda texts: pd.DataFrame(chances(texts)[:, ::-1], columns=["bee", "ant"])},
    ],
    ids=["(n,)", "(n, 1)", "reversed classes_", "generator", "frame", "frame with headings"],
)  # fmt: skip
def test_probabilities_of_any_usual_shape_come_out_under_their_classes(members):
    classifier = fitted(estimator(**members), 2)
    assert classifier.scores(TWO).tolist() == [[0.75, 0.25, 0], [0.25, 0.75, 0]]
    assert not classifier.warning


@pytest.mark.parametrize(
    "members",
    [
        {"decision_function": lambda texts: chances(texts)[:, 1] - 0.5},
        {"decision_function": lambda texts: chances(texts)[:, 1:] - 0.5},
        {"predict_proba": lambda texts: np.log(chances(texts))},
        {"predict": lambda texts: np.array(texts)[:, None]},
        {"predict_proba": lambda texts: chances(texts) * 1e-60},
        {"predict_proba": lambda texts: chances(texts) * 1e60},
        {"decision_function": lambda texts: chances(texts) * 1e-60},
        {"predict_proba": chances, "predict": lambda texts: [0] * len(texts)},
    ],
    ids=[
        "margin",
        "margin in a column",
        "logarithms",
        "labels in a column",
        "tiny",
        "huge",
        "tiny margins",
        "predict gives numbers",
    ],
)
def test_other_scores_give_the_right_class_and_never_one_without_rows(members):
    assert fitted(estimator(**members), 2).scores(TWO).argmax(1).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("classes", "members", "message"),
    [
        (3, {"predict_proba": lambda t: chances(t)[:, 1:]}, "one column for each of the 3 classes"),
        (3, {"predict_proba": chances}, r"shape \(30, 2\)"),
        (2, {"predict_proba": chances, "classes_": [0, 1]}, "classes_ gave '0', .* such as 'ant'"),
        (2, {"predict_proba": chances, "classes_": ["ant", "ant"]}, "twice"),
        (2, {"predict": lambda t: [0] * len(t)}, "predict gave 0, which is none of the classes"),
        (2, {"predict_proba": lambda t: chances(t)[:, 1] * 100}, "not from 0 to 1"),
        (2, {"predict_proba": lambda t: chances(t)[:, 0]}, "disagrees with the labels on 100%"),
        (2, {"decision_function": lambda t: chances(t)[:, 1]}, "only values from 0 to 1"),
        (2, {"predict_proba": lambda t: chances(t) * 0}, "0 to every class on 100%"),
        (2, {"predict_proba": lambda t: [{"ant": 1}] * len(t)}, "must give numbers"),
        (2, {"predict_proba": lambda t: None}, "one result for each text"),
        (2, {"predict_proba": lambda t: chances(t)[1:]}, "29 results for 30 texts"),
        (2, {"predict": lambda t: sys.exit(0)}, r"called sys.exit\(0\)"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(classes, members, message):
    with pytest.raises((ValueError, RuntimeError), match=message):
        fitted(estimator(**members), classes).scores(TWO)


@pytest.mark.parametrize(
    "members",
    [
        {"predict_proba": lambda texts: chances(texts)[:, ::-1]},
        {"predict_proba": lambda texts: chances(texts).max(1)},
        {"predict_proba": lambda texts: chances(texts) * 0},
        {"decision_function": lambda texts: chances(texts)[:, 1]},
    ],
    ids=["reversed", "highest only", "zeros", "from 0 to 1"],
)
def test_predict_decides_the_class_and_scores_that_contradict_it_get_a_warning(members):
    classifier = fitted(estimator(predict=list, **members), 2)
    assert "disagrees with predict" in classifier.warning
    for each in (classifier, EstimatorClassifier.restore(classifier.state())):
        assert each.scores(TWO).argmax(1).tolist() == [0, 1]


def test_a_threshold_is_followed_although_it_changes_no_training_text():
    pipeline = make_pipeline(CountVectorizer(), LogisticRegression())
    model = FixedThresholdClassifier(pipeline, threshold=0.3)
    classifier, texts = fitted(lambda: model, 2), ["ant", "bee", "ant bee"]
    assert not classifier.warning
    assert classifier.scores(Texts.of(texts)).argmax(1).tolist() == [0, 1, 1]


def test_three_columns_for_pairs_of_classes_are_not_taken_for_the_classes():
    classifier = fitted(lambda: make_pipeline(CountVectorizer(), SVC(decision_function_shape="ovo")), 3)  # fmt: skip
    assert classifier.scores(Texts.of(list(NAMES))).argmax(1).tolist() == [0, 1, 2]


def test_a_random_model_draws_from_its_seed_and_leaves_the_callers_generators_alone():
    def guess(texts):
        return [[random.random(), np.random.rand()] for _ in texts]

    random.seed(5)
    np.random.seed(5)
    classifier = fitted(estimator(decision_function=guess), 2)
    found = np.concatenate([classifier.scores(TWO), classifier.scores(TWO)])[:, :2]
    assert guess("x") == [[random.Random(5).random(), np.random.RandomState(5).rand()]]
    random.seed(0)
    np.random.seed(0)
    np.testing.assert_allclose(found, guess("four"), rtol=1e-6)
