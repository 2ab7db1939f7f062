"""A user's own code as a model, a noise kind or a remedy of a study."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np
import pyarrow as pa

from noise.buffers import with_columns
from noise.context import Context
from noise.draws import Draws
from noise.operation import Noised, Operation
from sweep.errors import BadInput
from sweep.study.own.code import IN_MEMORY, Code, accepted_by, errors_as_bad_input
from sweep.study.own.home import Home, Imported
from trainables.estimator import as_pipeline, fit_estimator, is_fitted
from trainables.estimator_classifier import EstimatorClassifier
from trainables.global_random import GlobalRandom
from trainables.model import Classifier, ClassScores, Majority, Model, Needs, Size, State, Training
from trainables.remedies.base import NO_CLASS, CheckedRows, CheckingRemedy, Remedy, Repaired
from trainables.texts import Texts

_FOR_NOISE = ("text", "label", "classes", "level", "random")
_FOR_REMEDY = ("texts", "labels", "classes", "checked", "seed")


@dataclass(frozen=True)
class OwnModel(Model):
    """What the user's code makes: one estimator, or the steps of a scikit-learn pipeline."""

    steps: tuple[Code, ...]

    kind = "own"
    version = 1

    @property
    def home(self) -> Home:
        return self.steps[0].home

    def resolved(self) -> "OwnModel":
        with errors_as_bad_input(self.steps[-1].path), self.home.running():
            estimator = self._make(seed=0)
            if not hasattr(estimator, "fit") or not EstimatorClassifier.method_of(estimator):
                raise BadInput(
                    f"{self.steps[-1].path} must make an object with fit(texts, labels), and with "
                    "predict_proba, decision_function or predict."
                )
        return self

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
        with errors_as_bad_input(self.steps[-1].path), self.home.running():
            return bool(self.refit_warning) and is_fitted(self._make(seed=0))

    def needs(self, size: Size) -> Needs:
        """This is a guess, which suits a linear model on words."""
        memory_gb = 0.5 + 0.02 * size.megabytes + size.gb_for_classes(per_word=16)
        return Needs(1 + size.megabytes, memory_gb)

    def fit(self, training: Training) -> Classifier:
        with self.home.running() as imported:
            fitted = fit_estimator(lambda: self._make(training.seed), training, self.refit_warning)
        return fitted if isinstance(fitted, Majority) else _AtHome(fitted, self, imported)

    def restore(self, state: State, classes: int) -> Classifier:
        sources = {name: text for step in self.steps for name, text in step.sources.items()}
        files = {
            name: state[f"file{number}"].tobytes() if f"file{number}" in state else None
            for number, name in enumerate(state["files"])
        }
        home = Home(sources, carried=files, read_before=tuple(files), **state["home"])
        model = OwnModel(tuple(step.at(home) for step in self.steps))
        with home.running() as imported:
            for step in model.steps:
                step.load()
            return _AtHome(EstimatorClassifier.restore(state), model, imported)

    def _make(self, seed: int) -> Any:
        return as_pipeline([_make_step(step, seed) for step in self.steps])


class _AtHome(Classifier):
    """A fitted estimator, which predicts among its files and is saved with them."""

    def __init__(self, fitted: Classifier, model: OwnModel, imported: Imported) -> None:
        self._fitted, self._model, self._imported = fitted, model, imported
        self.warning = fitted.warning

    def scores(self, texts: Texts) -> ClassScores:
        with self._model.home.running(self._imported):
            return self._fitted.scores(texts)

    def state(self) -> State:
        with self._model.home.running(self._imported):
            state = self._fitted.state()
        home, files = self._imported.for_saving(self._model.home)
        for number, content in enumerate(files.values()):
            if content is not None:
                state[f"file{number}"] = np.frombuffer(content, np.uint8)
        return state | {"home": home, "files": list(files)}

    def __reduce__(self) -> tuple[Any, ...]:
        steps = tuple(Code(*step) for step in self._model.steps)  # without the study's other files
        return OwnModel(steps).restore, (self.state(), 0)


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


@dataclass(frozen=True)
class OwnNoise(Operation):
    """The user's function, called for each row with a generator that is seeded for that row."""

    code: Code

    version = 1

    @property
    def kind(self) -> str:  # type: ignore[override]
        return self.code.path

    def apply(self, table: pa.Table, level: float, draws: Draws, context: Context) -> Noised:
        column = "text" if self.changes == "text" else "label"
        with errors_as_bad_input(self.kind), self.code.home.running():
            values = pa.array(self._values(table, column, level, draws, context), pa.large_string())
        return Noised(with_columns(table, **{column: values}))

    def _values(
        self, table: pa.Table, column: str, level: float, draws: Draws, context: Context
    ) -> Iterator[str | None]:
        function, classes, key = self.code.load(), context.classes.to_pylist(), int(draws.key)
        names, allowed = list(accepted_by(function, dict.fromkeys(_FOR_NOISE))), set(classes)
        for row in table.select(["id", "text", "label"]).to_pylist():
            if row[column] is None:
                yield None
                continue
            row |= {"classes": classes, "level": level, "random": Random(key << 64 | row["id"])}
            value = function(**{name: row[name] for name in names}, **self.code.parameters)
            if not isinstance(value, str) or (column == "label" and value not in allowed):
                wanted = "a text" if column == "text" else "one of the classes"
                raise BadInput(f"{self.kind} must give {wanted}, and gave {value!r:.80}.")
            yield value


@dataclass(frozen=True)
class OwnTextNoise(OwnNoise):
    """A function that gives a row's new text."""

    changes = "text"


@dataclass(frozen=True)
class OwnLabelNoise(OwnNoise):
    """A function that gives a row's new label."""

    changes = "labels"


def own_noise(code: Code) -> Operation:
    """A function that takes `label` gives the new label. Any other gives the new text."""
    takes_label = "label" in code.arguments_among(_FOR_NOISE)
    return OwnLabelNoise(code) if takes_label else OwnTextNoise(code)


@dataclass(frozen=True)
class OwnRemedy(Remedy):
    """The user's function, which is called with the training rows of each fit."""

    code: Code
    checked: int

    kind = "own"
    version = 1

    @classmethod
    def of(cls, code: Code, checked: int | None) -> "OwnRemedy":
        """Check that the function can be called. Rows are checked only if it takes `checked`."""
        asked = code.arguments_among(_FOR_REMEDY)
        if checked and "checked" not in asked:
            raise BadInput(f"{code.path} needs a parameter checked, to be given the checked rows.")
        return cls(code, (checked or CheckingRemedy.checked) if "checked" in asked else 0)

    @property
    def rows_to_check(self) -> int:
        return self.checked

    def seconds(self, size: Size) -> float:
        return 1 + size.megabytes

    def apply(self, training: Training, checked: CheckedRows, model: Model) -> Repaired:
        names = training.names
        answers = [None if label == NO_CLASS else names[label] for label in checked.labels]
        offers = {
            "texts": training.texts.strings.to_pylist(),
            "labels": [names[label] for label in training.labels],
            "classes": list(names),
            "checked": dict(zip(checked.rows.tolist(), answers, strict=True)),
            "seed": training.seed,
        }
        generators = GlobalRandom(training.seed)
        with errors_as_bad_input(self.code.path), self.code.home.running(), generators.in_use():
            function = self.code.load()
            given = function(**accepted_by(function, offers), **self.code.parameters)
        return self._read(given, training)

    def _read(self, given: Any, training: Training) -> Repaired:
        """Take labels, or a pair of labels and weights. The label None drops its row."""
        rows, numbers = len(training.labels), {name: n for n, name in enumerate(training.names)}
        is_pair = isinstance(given, tuple) and len(given) == 2 and np.ndim(given[0]) == 1
        labels, weights = given if is_pair else (given, np.ones(rows))
        if np.shape(labels) != (rows,) or np.shape(weights) != (rows,):
            raise BadInput(
                f"{self.code.path} must give a label for each of the {rows:,} rows, or a pair of "
                "such labels and their weights. To drop a row, give None as its label."
            )
        for unknown in set(labels) - {None, *numbers}:
            raise BadInput(f"{self.code.path} gave {unknown!r:.80}, which is none of the classes.")
        weights = np.asarray(weights, np.float32)
        if not (np.isfinite(weights) & (weights >= 0)).all():
            raise BadInput(f"{self.code.path} gave a weight that is not a number of 0 or more.")
        found = np.array([numbers.get(label, NO_CLASS) for label in labels], np.int64)
        kept = found != NO_CLASS
        return Repaired(np.where(kept, found, training.labels), weights * kept)
