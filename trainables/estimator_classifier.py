"""A user's fitted estimator as a classifier: what it returns is read as scores, or refused."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trainables.global_random import GlobalRandom
from trainables.model import Classifier, ClassScores, State
from trainables.texts import Texts

_METHODS = ("predict_proba", "decision_function", "predict")
_LARGEST = 1e38  # which 32 bits still hold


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


def class_numbers(given: list[Any], names: list[str], source: str) -> list[int]:
    """Give each class's position in `names`. `source` says where the classes came from."""
    number_of = {name: number for number, name in enumerate(names)}
    for each in given:
        if not isinstance(each, str) or each not in number_of:
            raise ValueError(
                f"{source} gave {each!r:.80}, which is none of the classes. It must give labels "
                f"as fit received them, which are strings such as {names[0]!r}"
            )
    return [number_of[each] for each in given]


def as_array(output: Any, method: str, texts: int) -> NDArray[Any]:
    """Give one row for each text, from an array, a DataFrame, a list or a generator."""
    try:
        rows = np.asarray(output if hasattr(output, "__array__") else list(output))
        count = len(rows)
    except (TypeError, ValueError):
        raise ValueError(
            f"{method} must give one result for each text, all of one shape, "
            f"and gave {output!r:.80}"
        ) from None
    if count != texts:
        raise ValueError(f"{method} gave {count} results for {texts} texts")
    return rows[:, 0] if rows.shape[1:] == (1,) else rows


def label_scores(labels: NDArray[Any], names: list[str]) -> ClassScores:
    """Give 1 to the class that `predict` named, and 0 to the others."""
    scores = np.zeros((len(labels), len(names)), np.float32)
    scores[np.arange(len(labels)), class_numbers(labels.tolist(), names, "predict")] = 1
    return scores


def column_scores(
    rows: NDArray[Any], method: str, columns: list[str], names: list[str]
) -> ClassScores:
    """Put each column of the estimator's scores under its class. `columns` names them in order.

    With two classes, a single column is the score of the second one, as it is in scikit-learn.
    """
    try:
        rows = rows.astype(np.float64)
    except (TypeError, ValueError):
        raise ValueError(f"{method} must give numbers, and gave {rows[0]!r:.80}") from None
    if len(set(columns)) < len(columns):
        raise ValueError("classes_ names a class twice")
    if rows.ndim == 1 and len(columns) == 2:
        if method == "predict_proba" and ((rows < 0) | (rows > 1)).any():
            raise ValueError("predict_proba gave one number for each text, but not from 0 to 1")
        rows = np.stack([1 - rows if method == "predict_proba" else -rows, rows], axis=1)
    if rows.shape[1:] != (len(columns),):
        raise ValueError(
            f"{method} gave an array of shape {rows.shape}. It must have one column for each of "
            f"the {len(columns)} classes in classes_, or else in the labels that fit received"
        )
    # A class without training rows must never win, even if the "probabilities" are logarithms.
    lowest = 0 if method == "predict_proba" and not (rows < 0).any() else -np.inf
    if lowest == 0:  # Likelihoods can be too small or too large for 32 bits.
        sums = rows.sum(1, keepdims=True)
        is_extreme = (sums > 0) & (sums < 1e-30) | (sums > 1e30) & np.isfinite(sums)
        rows = rows / np.where(is_extreme, sums, 1)
    scores = np.full((len(rows), len(names)), lowest, np.float64)
    scores[:, class_numbers(columns, names, "classes_")] = rows
    with np.errstate(over="ignore"):
        return with_winners(scores.astype(np.float32), scores.argmax(1))


def with_winners(scores: ClassScores, winners: NDArray[np.integer]) -> ClassScores:
    """Make each row's winner its highest score, by an exchange with the class that has that."""
    rows = np.flatnonzero(scores.argmax(1) != winners)
    scores, best, own = scores.copy(), scores[rows].argmax(1), winners[rows]
    scores[rows, own], scores[rows, best] = scores[rows, best], scores[rows, own]
    tied = np.flatnonzero(scores.argmax(1) != winners)
    scores[tied] = scores[tied].clip(None, _LARGEST)
    scores[tied, winners[tied]] = np.nextafter(scores[tied, winners[tied]], np.float32(np.inf))
    return scores
