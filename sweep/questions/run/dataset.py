"""All that is known of one dataset, from which its findings are made."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sweep.questions.run.curves import Curves, curves_of
from sweep.questions.run.points import on_test_set
from sweep.stats.intervals import effective_rows, sampling_margin
from sweep.stats.significance import RightByText
from sweep.store.records import Corpus

# Overlap in less than this share of the test set can raise an accuracy by one point at most.
_HARMLESS_OVERLAP = 0.01


@dataclass(frozen=True)
class DatasetResults:
    """One dataset's rows of the results, and what is needed to judge them."""

    rows: pd.DataFrame  # of `Results.by_method`, with `baseline` and `commonest_class` added
    corpus: Corpus
    has_true_labels: bool  # in its test set
    right_by_text: RightByText
    copies: NDArray[np.integer]  # a number for each test row, which the copies of a text share
    checked_rows: Mapping[str, int] = field(default_factory=dict)  # by the name of each remedy
    existing_models: tuple[str, ...] = ()  # the names of those that were trained elsewhere

    @property
    def models(self) -> list[str]:
        return list(self.rows["model"].unique())

    @cached_property
    def models_with_remedies(self) -> set[str]:
        """Those names among `models` that stand for a model and a remedy, as "svm + prune" does."""
        if "remedy" not in self.rows:
            return set()
        return set(self.rows["model"]) - set(self.rows["model_alone"])

    @cached_property
    def _effective_rows(self) -> float:
        return effective_rows(self.copies)

    def sampling_error(self, accuracy: float) -> float:
        """Give half the 95% interval of a test accuracy. Copies of a text are one unit in it."""
        return sampling_margin(accuracy, self._effective_rows)

    @property
    def seen_share(self) -> float:
        """The share of the test rows whose text is also in the training set."""
        return (self.corpus.seen_test_rows or 0) / self.corpus.test.documents

    @property
    def has_honest_scores(self) -> bool:
        """Whether any test text is new to the models."""
        return self.seen_share < 1

    @property
    def overlap_matters(self) -> bool:
        """Whether so many test texts are also training texts that scores may be inflated."""
        return self.seen_share >= _HARMLESS_OVERLAP

    @cached_property
    def curves(self) -> list[Curves]:
        """The curves that claims may rest on. The first is the one that ranks the most models."""
        every = curves_of(self.rows) if self.has_honest_scores else []
        return sorted(every, key=lambda curves: -curves.rows["model"].nunique())

    @cached_property
    def without_noise(self) -> pd.DataFrame:
        """The finished test scores of each model and seed with no noise added, if there are any."""
        rows = on_test_set(self.rows).dropna(subset="accuracy")
        rows = rows[(rows["level"] == 0) & (rows["test_level"].fillna(0) == 0)]
        clean_first = rows.sort_values("evaluation", kind="stable")
        return clean_first.drop_duplicates(["model", "seed"]).sort_index()

    @cached_property
    def baseline(self) -> float:
        """The test accuracy of always guessing the commonest class, or NaN with no test score."""
        return float(on_test_set(self.rows)["baseline"].max())
