"""A confusion matrix, and the scores that follow from it."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from sweep.store.records import StoredScore

_MOST_CLASSES_IN_A_MATRIX = 200


@dataclass(frozen=True)
class Confusion:
    """How often each label got each prediction."""

    counts: Counter[tuple[str, str]]  # by label and prediction

    @classmethod
    def pooled(cls, scores: Iterable[StoredScore]) -> "Confusion":
        """Add up the counts of several scores, such as the folds of a cross-validation."""
        counts: Counter[tuple[str, str]] = Counter()
        for score in scores:
            counts.update({(label, predicted): n for label, predicted, n in score.confusion})
        return cls(counts)

    @property
    def documents(self) -> int:
        return self.counts.total()

    @property
    def sizes(self) -> Counter[str]:
        """The number of documents that have each label."""
        sizes: Counter[str] = Counter()
        for (label, _), count in self.counts.items():
            sizes[label] += count
        return sizes

    @property
    def accuracy(self) -> float:
        """NaN where no document has a label, as `stress` allows."""
        right = sum(n for (label, guess), n in self.counts.items() if label == guess)
        return right / self.documents if self.counts else math.nan

    @property
    def macro_f1(self) -> float:
        """The mean F1 over the classes that are given or predicted, as in scikit-learn."""
        either: Counter[str] = Counter()
        for (label, predicted), count in self.counts.items():
            either[label] += count
            either[predicted] += count
        scores = [2 * self.counts[name, name] / total for name, total in either.items()]
        return fmean(scores or [math.nan])

    def f1(self, name: str) -> float:
        """Give one class's F1. As in scikit-learn, it is 0 if the class never occurs."""
        either = sum(count * pair.count(name) for pair, count in self.counts.items())
        return 2 * self.counts[name, name] / max(either, 1)

    def table(self) -> list[list[object]]:
        """A row for each label and a column for each prediction; for very many classes, a list."""
        classes = sorted({name for pair in self.counts for name in pair})
        if len(classes) > _MOST_CLASSES_IN_A_MATRIX:
            listed = ([*pair, count] for pair, count in sorted(self.counts.items()))
            return [["label", "predicted", "count"], *listed]
        rows = ([label, *(self.counts[label, guess] for guess in classes)] for label in classes)
        return [["label \\ predicted", *classes], *rows]
