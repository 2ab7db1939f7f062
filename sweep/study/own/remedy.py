"""A user's function as a remedy."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sweep.errors import BadInput
from sweep.study.own.code import Code, accepted_by, errors_as_bad_input
from trainables.global_random import GlobalRandom
from trainables.model import Model, Size, Training
from trainables.remedies.base import NO_CLASS, CheckedRows, CheckingRemedy, Remedy, Repaired

_OFFERED = ("texts", "labels", "classes", "checked", "seed")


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
        asked = code.arguments_among(_OFFERED)
        if checked and "checked" not in asked:
            raise BadInput(f"{code.path} needs a parameter checked, to be given the checked rows.")
        return cls(code, (checked or CheckingRemedy.checked) if "checked" in asked else 0)

    @property
    def rows_to_check(self) -> int:
        return self.checked

    def seconds(self, size: Size) -> float:
        return 1 + size.megabytes

    def apply(self, training: Training, checked: CheckedRows, model: Model) -> Repaired:
        names, function = training.names, self.code.load()
        answers = [None if label == NO_CLASS else names[label] for label in checked.labels]
        offers = {
            "texts": training.texts.strings.to_pylist(),
            "labels": [names[label] for label in training.labels],
            "classes": list(names),
            "checked": dict(zip(checked.rows.tolist(), answers, strict=True)),
            "seed": training.seed,
        }
        with errors_as_bad_input(self.code.path), GlobalRandom(training.seed).in_use():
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
