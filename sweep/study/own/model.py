from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from sweep.errors import BadInput
from sweep.study.own.code import Code, accepted_by, errors_as_bad_input
from trainables.estimator import EstimatorClassifier, chained, fit_estimator
from trainables.model import Classifier, Model, Needs, Size, State, Training


@dataclass(frozen=True)
class OwnModel(Model):
    """What the user's code makes: one estimator, or the steps of a scikit-learn pipeline."""

    steps: tuple[Code, ...]

    kind = "own"
    version = 1

    def resolved(self) -> "OwnModel":
        with errors_as_bad_input(self.steps[-1].path):
            estimator = self._made(seed=0)
        if not hasattr(estimator, "fit") or not EstimatorClassifier.method_of(estimator):
            raise BadInput(
                f"{self.steps[-1].path} must make an object with fit(texts, labels), and with "
                "predict_proba, decision_function or predict."
            )
        return self

    def needs(self, size: Size) -> Needs:
        return Needs(1 + size.megabytes, memory_gb=0.5 + 0.02 * size.megabytes)

    def fit(self, training: Training) -> Classifier:
        return fit_estimator(lambda: self._made(training.seed), training)

    def restore(self, state: State, classes: int) -> Classifier:
        for step in self.steps:
            step.load()
        return EstimatorClassifier.restore(state)

    def _made(self, seed: int) -> Any:
        return chained([_made(step, seed) for step in self.steps])


def _made(code: Code, seed: int) -> Any:
    found = code.load()
    parameters = {name: _for_scikit_learn(value) for name, value in code.parameters.items()}
    if isinstance(found, type) or not hasattr(found, "fit"):
        return found(**accepted_by(found, {"seed": seed}) | parameters)
    return deepcopy(found).set_params(**parameters) if parameters else deepcopy(found)


def _for_scikit_learn(value: Any) -> Any:
    """It wants a tuple for `ngram_range` and a list for `stop_words`. YAML has lists only."""
    numbers = isinstance(value, list) and value and all(isinstance(x, int | float) for x in value)
    return tuple(value) if numbers else value
