"""Reading each dataset's results from the store, in the study's metric, as findings need them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sweep.data.catalogue.locations import has_true_labels
from sweep.questions.run.curves import DatasetResults, on_test_set
from sweep.results.cells import Results
from sweep.stats.intervals import effective_rows
from sweep.stats.metrics import WORDS, Metric
from sweep.stats.significance import by_text
from sweep.store.copies import stored_copies
from sweep.store.plans import Cell
from sweep.store.records import Corpus
from sweep.store.store import Store
from sweep.study.schema import Study
from sweep.wording import method_name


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

    def is_like(self, other: Self) -> bool:
        """Whether scores on the two can be paired: they have the same rows, whatever their text."""
        keys = {each.corpus.test.key for each in (self, other)}
        if len(keys) == 1 or not keys <= self.store.sets.keys():
            return len(keys) == 1
        ours, theirs = (self.store.documents(key).select(["id", "label"]) for key in keys)
        return ours.equals(theirs) and np.array_equal(self.copies, other.copies)

    @property
    def sampled_rows(self) -> float:
        """Another sample under `limit` would move a score as much as it moves a share of so many.

        The training rows count as test rows do, which `reports/claims/limit.py` finds to be enough.
        """
        of_test = 0 if self.corpus.split == "file" else 1 / effective_rows(self.copies)
        return 1 / (1 / self.corpus.train.documents + of_test)

    def score_by_text(self, metric: Metric, key: str) -> NDArray[np.float64]:
        return by_text(_by_row(metric, self.store.predictions([key], _READ)), self.copies)

    def new_texts(self) -> NDArray[np.bool_]:
        """Mark the texts of `score_by_text` that are not training texts."""
        tested, trained = self._first_copies
        return by_text(1.0 * ~tested.isin(trained).to_numpy(), self.copies) > 0

    def unseen_score(self, metric: Metric, key: str) -> float:
        """Give the score on the test texts that are not training texts."""
        tested, trained = self._first_copies
        rows = self.store.predictions([key], _READ)
        rows = rows.filter(pc.is_in(rows["id"], pa.array(tested.index[~tested.isin(trained)])))
        return float(_by_row(metric, rows).mean()) if len(rows) else np.nan


_READ = ["label", "predicted"]


def _by_row(metric: Metric, rows: pa.Table) -> NDArray[np.float64]:
    return metric.by_row(*(rows[column].to_pandas() for column in _READ))


def read_datasets(study: Study, results: Results, store: Store) -> dict[str, DatasetResults]:
    """Give each dataset's results at all of its settings, by the entry's name."""
    table, recipes, found = named(results.table, results.cells_of_rows), recipes_of(study), {}
    tests = {name: _TestSet(store, corpus) for name, corpus in results.plan.corpora.items()}
    cells = dict(table[["score_keys", "cell"]].itertuples(index=False))
    sizes = {
        " ".join(each.evaluation.scores): each.confusion.sizes
        for cell in results.cells
        for each in cell.evaluations
    }

    def score_by_text(metric: Metric, key: str) -> NDArray[np.float64]:
        return tests[cells[key].corpus_name].score_by_text(metric, key)

    for name, rows in table.groupby("dataset", sort=False):
        entry, *others = (each for each in study.datasets if each.name == name)
        test, axes = (
            tests[entry.corpus_name],
            [x for x in results.setting_axes if rows[x].notna().any()],
        )
        tested = next((sizes[key] for key in on_test_set(rows)["score_keys"].dropna()), None)
        data, variants = None, rows["cell"].map(lambda cell: cell.corpus_name)
        limited = (each.corpus_name for each in (entry, *others) if each.limit)
        sampled = variants.map({x: tests[x].sampled_rows for x in limited}).astype(float)
        asked = {x.variant: study.precision_of(x) for x in study.models_on(entry)}
        for key in ("until", "most"):
            rows[key] = rows["model_alone"].map({x: getattr(asked[x], key, np.nan) for x in asked})
        for each in ("macro_f1" if study.metric == "accuracy" else "accuracy", study.metric):
            metric = Metric(each, entry.positive)
            efficiency = metric.efficiency(tested) if tested else 1.0
            scored = _scored(rows, metric, sizes).assign(sampled=efficiency * sampled)
            tuned = as_cross_validation_chose(scored, axes)
            data = found[name] = DatasetResults(
                all_rows=tuned,
                untuned_rows=None if tuned is scored else scored,
                axes=tuple(axes),
                corpus=test.corpus,
                has_true_labels=has_true_labels(entry),
                copies=test.copies,
                shares_test_rows=all(test.is_like(tests[x.corpus_name]) for x in others),
                metric=metric,
                score_by_text=partial(score_by_text, metric),
                new_texts=test.new_texts,
                unseen_score=partial(test.unseen_score, metric),
                efficiency=efficiency,
                rival=data,
                checked_rows=checked_rows(results),
                existing_models=tuple(
                    x.variant for x in study.models_on(entry) if x.kind == "existing"
                ),
                recipes=recipes,
            )
    return found


def named(table: pd.DataFrame, cells: Sequence[Cell]) -> pd.DataFrame:
    """Put the settings of each row's cell into its names, as `DatasetResults` describes."""
    remedies = {"remedy": [x.variant("remedy") for x in cells]} if "remedy" in table else {}
    return table.assign(
        cell=pd.Series(cells, table.index, object),
        model=[x.method for x in cells],
        model_alone=[x.variant("model") for x in cells],
        whole_grid=[method_name(x.model, x.variant("remedy")) for x in cells],
        noise=[x.variant("noise") for x in cells],
        noise_alone=[x.noise for x in cells],
        has_fixed_noise=[x.has_fixed_noise for x in cells],
        **remedies,
    )


def as_cross_validation_chose(rows: pd.DataFrame, axes: Sequence[str]) -> pd.DataFrame:
    """Of each model with a grid, keep the setting that scores highest in cross-validation.

    Each cell chooses for itself, as someone who had only its training rows would. Grouped folds
    choose if there are any, and a tie goes to the first setting. A test score has no say.
    With no test score to stand for, the settings stay apart.
    """
    parts = []
    place = [*(axis for axis in axes if axis.startswith("dataset.")), "noise", "level", "seed"]
    for name, own in rows.groupby("whole_grid", sort=False):
        evaluations, settings = set(own["evaluation"]), own["model"].nunique()
        chooser = next((x for x in ("dirty-cv-grouped", "dirty-cv") if x in evaluations), None)
        if chooser and settings > 1 and len(on_test_set(own)):
            scores = own[own["evaluation"] == chooser].assign(score=lambda x: x["score"].round(12))
            # A setting may have more seeds than the others, where it would win for want of rivals.
            scores = scores[
                scores.groupby(place, sort=False)["model"].transform("size") == settings
            ]
            best = scores.sort_values("score", ascending=False, kind="stable").drop_duplicates(
                place
            )
            titles = own["cell"].map(lambda cell: cell.title)
            is_chosen, is_blind = (
                titles.isin(titles[x.index]) for x in (best, best[best["score"].isna()])
            )
            own = own.assign(model=name, model_alone=own["cell"].iloc[0].model, chosen_by=chooser)
            own.loc[is_blind, ["score", "score_keys", *WORDS]] = np.nan  # nothing could choose
            own = own[is_chosen]
        parts.append(own)
    return pd.concat(parts).sort_index() if any("chosen_by" in x for x in parts) else rows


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
        x.variant("remedy"): x.parameters.get("remedy.checked") or 0
        for x in results.plan.cells
        if x.remedy
    }
