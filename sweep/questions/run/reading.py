"""Reading each dataset's results from the store, in the study's metric, as findings need them."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sweep.data.catalogue.locations import has_true_labels
from sweep.questions.run.curves import DatasetResults, on_test_set
from sweep.results.cells import Results
from sweep.stats.metrics import Metric
from sweep.stats.significance import by_text
from sweep.store.copies import stored_copies
from sweep.store.records import Corpus
from sweep.store.store import Store
from sweep.study.schema import Study


@dataclass(frozen=True)
class _TestSet:
    """One corpus's test rows, and how a model's predictions on them are scored."""

    store: Store
    corpus: Corpus

    @cached_property
    def _first_copies(self) -> tuple[pd.Series, pd.Series]:
        """The id of the first copy of each test row, and of each training row."""
        train, test = self.corpus.train.key, self.corpus.test.key
        first, tested = stored_copies(self.store, train, test), self.store.documents(test)["id"]
        return first[tested.to_numpy()], first.drop(tested.to_numpy())

    @cached_property
    def copies(self) -> NDArray[np.integer]:
        corpus = self.corpus
        if (
            corpus.repeated_test_rows
            and {corpus.train.key, corpus.test.key} <= self.store.sets.keys()
        ):
            return np.asarray(self._first_copies[0].factorize()[0])
        return np.arange(corpus.test.documents)

    def score_by_text(self, metric: Metric, key: str) -> NDArray[np.float64]:
        return by_text(_by_row(metric, self.store.predictions([key], _READ)), self.copies)

    def unseen_score(self, metric: Metric, key: str) -> float:
        """Give the score on the test texts that are not training texts."""
        tested, trained = self._first_copies
        rows = self.store.predictions([key], _READ)
        rows = rows.filter(pc.is_in(rows["id"], pa.array(tested.index[~tested.isin(trained)])))
        return float(_by_row(metric, rows).mean()) if len(rows) else np.nan


_READ = ["label", "predicted"]


def _by_row(metric: Metric, rows: pa.Table) -> NDArray[np.float64]:
    return metric.by_row(*(rows[column] for column in _READ))


def read_datasets(study: Study, results: Results, store: Store) -> dict[str, DatasetResults]:
    table, recipes, found = results.by_method, recipes_of(study), {}
    sizes = {
        " ".join(each.evaluation.scores): each.confusion.sizes
        for cell in results.cells
        for each in cell.evaluations
    }
    for entry in study.datasets:
        test, rows = (
            _TestSet(store, results.plan.corpora[entry.corpus_name]),
            table[table["dataset"] == entry.variant],
        )
        ours, theirs = (
            DatasetResults(
                all_rows=_scored(rows, metric, sizes),
                corpus=test.corpus,
                has_true_labels=has_true_labels(entry),
                score_by_text=partial(test.score_by_text, metric),
                copies=test.copies,
                checked_rows=checked_rows(results),
                existing_models=tuple(
                    x.variant for x in study.models_on(entry) if x.kind == "existing"
                ),
                recipes=recipes,
                metric=metric,
                efficiency=next(
                    (metric.efficiency(sizes[x]) for x in on_test_set(rows)["score_keys"].dropna()),
                    1.0,
                ),
                unseen_score=partial(test.unseen_score, metric),
            )
            for name in (study.metric, "macro_f1" if study.metric == "accuracy" else "accuracy")
            for metric in [Metric(name, entry.positive)]
        )
        found[entry.variant] = replace(ours, rival=theirs)
    return found


def _scored(rows: pd.DataFrame, metric: Metric, sizes: dict[str, Counter[str]]) -> pd.DataFrame:
    """Add each row's score, and that of always guessing one class on the same documents."""
    guesses = {key: metric.of_guessing(sizes[key]) for key in rows["score_keys"].dropna()}
    return rows.assign(
        score=rows[metric.name],
        guessed_class=rows["score_keys"].map({key: x[0] for key, x in guesses.items()}),
        baseline=rows["score_keys"].map({key: x[1] for key, x in guesses.items()}).astype(float),
    )


def recipes_of(study: Study) -> dict[str, tuple[str, ...]]:
    """Give each recipe of which the study also runs several operations alone, and their names."""
    steps = {
        entry.variant: entry.build().steps(1) for entry in study.noise if not entry.reads_files
    }
    parts = {
        recipe: tuple(name for name, own in steps.items() if len(own) == 1 and own[0] in whole)
        for recipe, whole in steps.items()
        if len(whole) > 1
    }
    return {recipe: names for recipe, names in parts.items() if len(names) > 1}


def checked_rows(results: Results) -> dict[str, int]:
    """Give how many rows each remedy has checked."""
    return {
        name: x.parameters.get("remedy.checked") or 0
        for x in results.plan.cells
        if x.remedy
        for name in (x.remedy, x.variant("remedy"))
    }
