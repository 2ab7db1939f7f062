"""A user's fitted estimator as a classifier."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from trainables.estimator_outputs import as_array, column_scores, label_scores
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

    @staticmethod
    def method_of(estimator: Any) -> str | None:
        """Name the method that gives this estimator's scores."""
        methods = [name for name in _METHODS if hasattr(estimator, name)]
        if scores_pairs(estimator) and len(getattr(estimator, "classes_", ())) > 2:
            methods.remove("decision_function")
        return next(iter(methods), None)

    def scores(self, texts: Texts) -> ClassScores:
        if not len(texts):
            return np.zeros((0, len(self.names)), np.float32)
        with exit_as_error(), self.generators.in_use():
            return self.read(texts.strings.to_pylist())[0]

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
        return {"pickle": pickled, "names": self.names, "columns": self.columns}

    @classmethod
    def restore(cls, state: State) -> "EstimatorClassifier":
        return cls(pickle.loads(state["pickle"].tobytes()), state["names"], state["columns"])


def scores_pairs(estimator: Any) -> bool:
    """Whether its `decision_function` has a column for each pair of classes, as an SVC's may."""
    if hasattr(estimator, "named_steps"):
        return scores_pairs(estimator.steps[-1][1])
    return getattr(estimator, "decision_function_shape", "") == "ovo"


@contextmanager
def exit_as_error() -> Iterator[None]:
    """Turn `sys.exit` into an error. It would otherwise end the worker, and give no reason."""
    try:
        yield
    except SystemExit as error:
        raise RuntimeError(f"the model called sys.exit({error.code!r})") from error
