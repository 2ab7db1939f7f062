"""Any estimator in scikit-learn's manner, from lists of texts to the names of classes."""

import pickle
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from inspect import signature
from typing import Any

import numpy as np

from trainables.model import Classifier, ClassScores, Majority, State, Training
from trainables.texts import Texts

_METHODS = ("predict_proba", "decision_function", "predict")


def chained(steps: Sequence[Any]) -> Any:
    if len(steps) == 1:
        return steps[0]
    from sklearn.pipeline import make_pipeline

    return make_pipeline(*steps)


def fit_estimator(make: Callable[[], Any], training: Training) -> Classifier:
    """The seed goes to the global generators, from which an unset `random_state` draws too."""
    random.seed(training.seed)
    np.random.seed(training.seed)
    estimator = make()
    argument = None if training.weights is None else _weights_argument(estimator)
    training = training if argument else training.resampled()
    texts, names = training.texts.strings.to_pylist(), np.array(training.names, object)
    if not any(map(str.strip, texts)):
        return Majority.of(training, "the training rows are blank")
    if len(present := np.unique(training.labels)) < 2:
        return Majority.of(training, "the training rows have one class")
    weights = {argument: training.weights} if argument else {}
    estimator.fit(texts, names[training.labels].tolist(), **weights)
    columns = getattr(estimator, "classes_", names[present])
    return EstimatorClassifier(estimator, list(training.names), list(map(str, columns)))


def _weights_argument(estimator: Any) -> str | None:
    """Give the name under which `fit` takes row weights. In a pipeline, the last step does."""
    from sklearn.pipeline import Pipeline

    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        return (inner := _weights_argument(last)) and f"{name}__{inner}"
    return "sample_weight" if "sample_weight" in signature(estimator.fit).parameters else None


@dataclass
class EstimatorClassifier(Classifier):
    estimator: Any
    names: list[str]
    columns: list[str]  # the classes of its own scores

    @staticmethod
    def method_of(estimator: Any) -> str | None:
        return next((name for name in _METHODS if hasattr(estimator, name)), None)

    def scores(self, texts: Texts) -> ClassScores:
        method = self.method_of(self.estimator) or "predict"
        given = np.array(list(getattr(self.estimator, method)(texts.strings.to_pylist())))
        if len(given) != len(texts):
            raise ValueError(f"{method} gave {len(given)} results for {len(texts)} texts")
        lowest = -np.inf if method == "decision_function" else 0
        scores = np.full((len(texts), len(self.names)), lowest, np.float32)
        if method == "predict":
            scores[np.arange(len(texts)), self._numbers(given.tolist())] = 1
        else:
            both = given if given.ndim == 2 else np.stack([-given, given], axis=1)
            scores[:, self._numbers(self.columns)] = both
        return scores

    def state(self) -> State:
        import cloudpickle

        pickled = np.frombuffer(cloudpickle.dumps(self.estimator), np.uint8)
        return {"pickle": pickled, "names": self.names, "columns": self.columns}

    @classmethod
    def restore(cls, state: State) -> "EstimatorClassifier":
        return cls(pickle.loads(state["pickle"].tobytes()), state["names"], state["columns"])

    def _numbers(self, names: list[Any]) -> list[int]:
        number_of = {name: number for number, name in enumerate(self.names)}
        for unknown in set(names) - number_of.keys():
            raise ValueError(f"the model gave {unknown!r:.80}, which is none of the classes")
        return [number_of[name] for name in names]
