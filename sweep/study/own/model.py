"""A user's own classifier as a model of a study."""

from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

from sweep.errors import BadInput
from sweep.study.own.code import IN_MEMORY, Code, accepted_by, errors_as_bad_input
from trainables.estimator import as_pipeline, fit_estimator, is_fitted
from trainables.estimator_classifier import EstimatorClassifier, overrules_scores, scores_pairs
from trainables.model import Classifier, Model, Needs, Size, State, Training


@dataclass(frozen=True)
class OwnModel(Model):
    """What the user's code makes: one estimator, or the steps of a scikit-learn pipeline."""

    steps: tuple[Code, ...]
    # The first release took an SVC's scores for pairs of classes for those of the classes. This
    # changes the keys of such models alone, since a key leaves out None.
    scores_pairs: bool | None = None
    overrules_scores: bool | None = None  # The same, as that release ignored such a `predict`.

    kind = "own"
    version = 1

    def resolved(self) -> "OwnModel":
        with errors_as_bad_input(self.steps[-1].path):
            estimator = self._make(seed=0)
        if not hasattr(estimator, "fit") or not EstimatorClassifier.method_of(estimator):
            raise BadInput(
                f"{self.steps[-1].path} must make an object with fit(texts, labels), and with "
                "predict_proba, decision_function or predict."
            )
        return replace(
            self,
            scores_pairs=scores_pairs(estimator) or None,
            overrules_scores=overrules_scores(estimator) or None,
        )

    @property
    def refit_warning(self) -> str:
        """What to say if the code gives a fitted model. A class always gives a new one."""
        last = self.steps[-1]
        if isinstance(last.load(), type):
            return ""
        if last.module == IN_MEMORY:
            way_on = "give the fitted object to sweep.stress"
        elif hasattr(last.load(), "fit"):
            way_on = f"run noisesweep stress {last.path} FILE"
        else:  # `stress` would call the function with texts.
            way_on = "save it with joblib.dump, and run noisesweep stress MODEL.joblib FILE"
        return (
            f"{last.path} is already fitted, but it is fitted again for each score, so the scores "
            f"are not those of the model that you have. To test that model as it is, {way_on}"
        )

    def is_already_fitted(self) -> bool:
        with errors_as_bad_input(self.steps[-1].path):
            return bool(self.refit_warning) and is_fitted(self._make(seed=0))

    def needs(self, size: Size) -> Needs:
        """This is a guess, which suits a linear model on words."""
        memory_gb = 0.5 + 0.02 * size.megabytes + size.gb_for_classes(per_word=16)
        return Needs(1 + size.megabytes, memory_gb)

    def fit(self, training: Training) -> Classifier:
        return fit_estimator(lambda: self._make(training.seed), training, self.refit_warning)

    def restore(self, state: State, classes: int) -> Classifier:
        for step in self.steps:
            step.load()
        return EstimatorClassifier.restore(state)

    def _make(self, seed: int) -> Any:
        return as_pipeline([_make_step(step, seed) for step in self.steps])


def _make_step(code: Code, seed: int) -> Any:
    """Call a class or a function. An estimator that already exists is copied."""
    found = code.load()
    parameters = {name: _for_scikit_learn(value) for name, value in code.parameters.items()}
    if isinstance(found, type) or not hasattr(found, "fit"):
        return found(**accepted_by(found, {"seed": seed}) | parameters)
    return deepcopy(found).set_params(**parameters) if parameters else deepcopy(found)


def _for_scikit_learn(value: Any) -> Any:
    """scikit-learn wants a tuple for `ngram_range` and a list for `stop_words`."""
    numbers = isinstance(value, list) and value and all(isinstance(x, int | float) for x in value)
    return tuple(value) if numbers else value
