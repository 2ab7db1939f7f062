"""The metrics by which models are judged, and what each test row adds to them."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

WORDS = {"accuracy": "accuracy", "macro_f1": "macro-F1", "binary_f1": "F1"}
"""How a sentence names each metric."""


@dataclass(frozen=True)
class Metric:
    """One of the keys of `WORDS`, which are also columns of the results."""

    name: str = "accuracy"
    positive: str | None = None  # the class of `binary_f1`

    @property
    def words(self) -> str:
        return WORDS[self.name]

    @property
    def guess(self) -> str:
        """The one answer that scores highest when it is given to every row."""
        return f"the {'positive' if self.name == 'binary_f1' else 'commonest'} class"

    def of_guessing(self, sizes: Counter[str]) -> tuple[str, float]:
        """Give that class and its score, on rows that have so many of each label."""
        guess = max(sorted(sizes), key=sizes.__getitem__)
        if self.name == "binary_f1" and self.positive is not None:
            guess = self.positive
        share = sizes[guess] / sizes.total()
        f1 = 2 * share / (1 + share)
        return guess, {"accuracy": share, "macro_f1": f1 / len(sizes), "binary_f1": f1}[self.name]

    def efficiency(self, sizes: Counter[str]) -> float:
        """Give the share of the rows on which an accuracy would be as certain as this score is.

        A class's F1 rests on that class's rows, so the smallest classes make macro-F1 uncertain.
        A quarter is taken off, since the F1 of a class that is seldom predicted varies more.
        """
        if self.name == "accuracy":
            return 1.0
        counted = [n for x, n in sizes.items() if self.name == "macro_f1" or x == self.positive]
        return 0.75 * max(len(counted), 1) ** 2 / (sum(1 / n for n in counted) or 1) / sizes.total()

    def by_row(self, labels: Any, predicted: Any) -> NDArray[np.float64]:
        """Share the score out among the rows, so that it is the mean of what this gives.

        The differences between two models' values are then tested as those of accuracy are. For an
        F1, a row gets its influence on it (the delta method), and the F1 itself is shared among the
        rows of its class. So a gap that rests on two rows of a rare class counts as two rows.
        The two arguments are columns of class names.
        """
        names = pd.concat([pd.Series(labels), pd.Series(predicted)])
        codes, classes = names.factorize(use_na_sentinel=False)
        label, guess = codes.reshape(2, -1)
        if self.name == "accuracy":
            return np.asarray(label == guess, np.float64)
        weights = np.full(len(classes), 1 / len(classes))
        if self.name == "binary_f1":
            weights = 1.0 * (classes == self.positive)
        terms, influence = weighted_f1(label, guess, weights)
        return np.asarray(len(label) * (influence + terms[label] / np.bincount(label)[label]))


def weighted_f1(
    labels: NDArray[np.integer], predicted: NDArray[np.integer], weights: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Give each class's F1 times its weight, and each row's influence on the sum of those.

    Classes are positions in `weights`. The influences add up to 0, and their spread is the sum's
    error (the delta method).
    """
    is_right = labels == predicted
    either = np.bincount(np.append(labels, predicted), minlength=len(weights)).clip(1)
    f1, steps = 2 * np.bincount(labels, is_right, len(weights)) / either, weights / either
    return weights * f1, (2 * is_right - f1[labels]) * steps[labels] - (f1 * steps)[predicted]
