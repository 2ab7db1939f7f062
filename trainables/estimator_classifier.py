"""A user's fitted estimator as a classifier."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trainables.estimator_outputs import (
    as_array,
    class_numbers,
    column_scores,
    label_scores,
    with_winners,
)
from trainables.global_random import GlobalRandom
from trainables.model import Classifier, ClassScores, State
from trainables.texts import Texts

_METHODS = ("predict_proba", "decision_function", "predict")


@dataclass
class EstimatorClassifier(Classifier):
    """A fitted estimator, whose output is put into the order of the corpus's classes."""

    estimator: Any
    names: list[str]
    columns: list[str]  # the classes of its own scores
    generators: GlobalRandom = field(default_factory=lambda: GlobalRandom(0))
    follows_predict: bool = False  # `predict` decides the class, and another method the scores

    @staticmethod
    def method_of(estimator: Any) -> str | None:
        """Name the method that gives this estimator's scores."""
        methods = [name for name in _METHODS if hasattr(estimator, name)]
        if _has_columns_for_pairs(estimator) and len(getattr(estimator, "classes_", ())) > 2:
            methods.remove("decision_function")
        return next(iter(methods), None)

    def scores(self, texts: Texts) -> ClassScores:
        if not len(texts):
            return np.zeros((0, len(self.names)), np.float32)
        with exit_as_error(), self.generators.in_use():
            scores = self.read(strings := texts.strings.to_pylist())[0]
            return with_winners(scores, self.predicted(strings)) if self.follows_predict else scores

    def predicted(self, texts: list[str]) -> NDArray[np.integer]:
        """Give the number of the class that the estimator's own `predict` names for each text."""
        labels = as_array(self.estimator.predict(texts), "predict", len(texts))
        return np.array(class_numbers(labels.tolist(), self.names, "predict"))

    def read(self, texts: list[str]) -> tuple[ClassScores, bool]:
        """Give the scores, and whether the estimator gave only one value for each text."""
        method = self.method_of(self.estimator) or "predict"
        output = getattr(self.estimator, method)(texts)
        rows = as_array(output, method, len(texts))
        if method == "predict":
            return label_scores(rows, self.names), True
        headings = list(map(str, getattr(output, "columns", ())))  # of a DataFrame
        is_headed = sorted(headings) == sorted(self.columns) and isinstance(output.columns[0], str)
        columns = headings if is_headed else self.columns
        return column_scores(rows, method, columns, self.names), rows.ndim == 1

    def state(self) -> State:
        import cloudpickle

        pickled = np.frombuffer(cloudpickle.dumps(self.estimator), np.uint8)
        return {
            "pickle": pickled,
            "names": self.names,
            "columns": self.columns,
            "follows_predict": self.follows_predict,
        }

    @classmethod
    def restore(cls, state: State) -> "EstimatorClassifier":
        estimator = pickle.loads(state["pickle"].tobytes())
        names, columns = state["names"], state["columns"]
        return cls(estimator, names, columns, follows_predict=state["follows_predict"])


def _has_columns_for_pairs(estimator: Any) -> bool:
    """Whether its `decision_function` has a column for each pair of classes, as an SVC's may."""
    if hasattr(estimator, "named_steps"):
        return _has_columns_for_pairs(estimator.steps[-1][1])
    return getattr(estimator, "decision_function_shape", "") == "ovo"


@contextmanager
def exit_as_error() -> Iterator[None]:
    """Turn `sys.exit` into an error. It would otherwise end the worker, and give no reason."""
    try:
        yield
    except SystemExit as error:
        raise RuntimeError(f"the model called sys.exit({error.code!r})") from error
