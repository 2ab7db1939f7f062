"""Training a user's estimator, which has scikit-learn's methods and takes lists of strings."""

from collections.abc import Callable, Sequence
from inspect import signature
from typing import Any

import numpy as np

from trainables.estimator_classifier import EstimatorClassifier, exit_as_error
from trainables.estimator_outputs import as_array, label_scores
from trainables.global_random import GlobalRandom
from trainables.model import Classifier, Majority, Training

_CHECKED_ROWS = 100


def as_pipeline(steps: Sequence[Any]) -> Any:
    """Give a single step as it is, and several as a scikit-learn pipeline."""
    if len(steps) == 1:
        return steps[0]
    from sklearn.pipeline import make_pipeline

    return make_pipeline(*steps)


def is_fitted(estimator: Any) -> bool:
    """Whether it already has `classes_`, which by scikit-learn's convention `fit` sets."""
    classes = getattr(estimator, "classes_", None)
    return classes is not None and len(classes) > 0


def fit_estimator(make: Callable[[], Any], training: Training, if_fitted: str = "") -> Classifier:
    """Make an estimator and fit it. `if_fitted` is the warning for one that was fitted before.

    Python's and NumPy's global generators are seeded, since an unset `random_state` uses them.
    """
    generators = GlobalRandom(training.seed)
    with exit_as_error(), generators.in_use():
        return _fit(make(), training, if_fitted, generators)


def _fit(
    estimator: Any, training: Training, if_fitted: str, generators: GlobalRandom
) -> Classifier:
    refit_warning = if_fitted if is_fitted(estimator) else ""
    argument = None if training.weights is None else _weights_argument(estimator)
    training = training if argument else training.resampled()
    texts, names = training.texts.strings.to_pylist(), np.array(training.names, object)
    if not any(map(str.strip, texts)):
        return Majority.of(training, "the training rows are blank")
    if len(present := np.unique(training.labels)) < 2:
        return Majority.of(training, "the training rows have one class")
    weights = {argument: training.weights} if argument else {}
    estimator.fit(texts, names[training.labels].tolist(), **weights)
    classes = getattr(estimator, "classes_", None)
    columns = list(map(str, names[present] if classes is None else classes))
    classifier = EstimatorClassifier(estimator, list(training.names), columns, generators)
    rows = np.random.default_rng(0).permutation(len(texts))[:_CHECKED_ROWS]
    with GlobalRandom(0).in_use():  # The check must not change a random model's predictions.
        warnings = refit_warning, _check_columns(classifier, training.take(rows))
    classifier.warning = ". ".join(filter(None, warnings))
    return classifier


def _weights_argument(estimator: Any) -> str | None:
    """Give the name under which `fit` takes row weights. In a pipeline, the last step does."""
    from sklearn.pipeline import Pipeline

    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        return (inner := _weights_argument(last)) and f"{name}__{inner}"
    return "sample_weight" if "sample_weight" in signature(estimator.fit).parameters else None


def _check_columns(classifier: EstimatorClassifier, sample: Training) -> str:
    """Compare how we read the scores with the estimator's own `predict`, and give any warning.

    Nothing else can show that columns are in another order than we assume.
    """
    estimator, texts = classifier.estimator, sample.texts.strings.to_pylist()
    method = classifier.method_of(estimator)
    if method in ("predict", None):
        return ""
    scores, is_one_column = classifier.read(texts)
    ours = scores.argmax(1)
    try:
        own = label_scores(as_array(estimator.predict(texts), "", len(texts)), classifier.names)
    except Exception:  # `predict` is optional, and we do not otherwise call it
        own = None
    if own is None:
        differing, allowed, reference = np.mean(ours != sample.labels), 2 / 3, "the labels"
    else:
        differing, allowed, reference = np.mean(ours != own.argmax(1)), 0.1, "its own predict"
    found = f"{method} disagrees with {reference} on {differing:.0%} of {len(texts)} training texts"
    if differing > allowed and is_one_column and method == "predict_proba":
        raise ValueError(
            f"read as the probability of {classifier.columns[1]!r}, the one column of {found}. "
            "Give one column for each class"
        )
    if differing > allowed and own is not None:
        return f"{found}. We use {method}, so check that its columns follow classes_"
    return ""
