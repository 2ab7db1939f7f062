"""Training a user's estimator, which has scikit-learn's methods and takes lists of strings."""

from collections.abc import Callable, Sequence
from inspect import signature
from typing import Any

import numpy as np

from trainables.estimator_classifier import EstimatorClassifier, exit_as_error
from trainables.global_random import GlobalRandom
from trainables.model import Classifier, ClassScores, Majority, Training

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
        warnings = refit_warning, _check_scores(classifier, training.take(rows))
    classifier.warning = ". ".join(filter(None, warnings))
    return classifier


def _weights_argument(estimator: Any) -> str | None:
    """Give the name under which `fit` takes row weights. In a pipeline, the last step does."""
    from sklearn.pipeline import Pipeline

    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        return (inner := _weights_argument(last)) and f"{name}__{inner}"
    return "sample_weight" if "sample_weight" in signature(estimator.fit).parameters else None


def _check_scores(classifier: EstimatorClassifier, sample: Training) -> str:
    """Let the estimator's own `predict` decide the class, if it names classes. Give any warning."""
    method, texts = classifier.method_of(classifier.estimator), sample.texts.strings.to_pylist()
    if method in ("predict", None):
        return ""
    scores, is_one_column = classifier.read(texts)
    try:
        own = classifier.predicted(texts)
    except Exception:  # `predict` is optional, and may give numbers in place of the classes
        return _check_alone(method, scores, is_one_column, classifier, sample)
    classifier.follows_predict = True
    if np.mean(scores.argmax(1) != own) <= 0.1:
        return ""
    return (
        f"{method} disagrees with predict on more than a tenth of the training texts that we "
        f"tried. The class is taken from predict, but check the columns of {method}"
    )


def _check_alone(
    method: str,
    scores: ClassScores,
    is_one_column: bool,
    classifier: EstimatorClassifier,
    sample: Training,
) -> str:
    """Refuse scores that we would probably misread, where no `predict` says what they mean."""
    texts, second = f"{len(scores)} training texts", classifier.columns[-1]
    if method == "predict_proba":
        if (zeros := np.mean(~scores.any(1))) > 0.5:
            raise ValueError(
                f"predict_proba gave 0 to every class on {zeros:.0%} of {texts}. If it multiplies "
                "small numbers, add their logarithms instead"
            )
        if is_one_column and (differing := np.mean(scores.argmax(1) != sample.labels)) > 2 / 3:
            raise ValueError(
                f"read as the probability of {second!r}, the one column of predict_proba disagrees "
                f"with the labels on {differing:.0%} of {texts}. Give one column for each class"
            )
        return ""
    margins = scores[:, classifier.names.index(second)]
    if not is_one_column or not np.ptp(margins) or margins.min() < 0 < margins.max():
        return ""
    rule = f"a value above 0 means {second!r}, and one below 0 the other class"
    if margins.min() >= 0 and margins.max() <= 1 and not np.isin(margins, (0, 1)).all():
        raise ValueError(
            f"decision_function gave only values from 0 to 1 on {texts}, but {rule}. If they are "
            "probabilities, call the method predict_proba. Otherwise, add a method predict"
        )
    if np.ptp(scores.argmax(1)):
        return ""
    return f"decision_function gave one class to all the training texts that we tried: {rule}"
