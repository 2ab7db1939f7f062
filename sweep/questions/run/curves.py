"""What findings are made from: one dataset's results, and its curves over the level."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import fmean
from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sweep.stats.intervals import Estimate, effective_rows, sampling_margin
from sweep.stats.metrics import Metric
from sweep.stats.significance import BySeed, Comparison, ScoreByText, compare_all
from sweep.store.records import Corpus

Scenario = Literal["clean", "noisy", "original", "highest-test", "noisy-test"]
"""Where the noise is. In the first three, the level is that of the training rows, and the score is
the evaluation of that name. `noisy` at test level 0 is `clean` too. `highest-test` has the training
rows' level and the highest of `test_levels`, for a noise whose curve the first three do not finish.
In `noisy-test`, training has no added noise and the level is the test set's."""

TRAINED_AND_TESTED: dict[Scenario, str] = {
    "clean": "Trained with {} and tested on clean text",
    "noisy-test": "Trained with no added noise and tested with {}",
    "noisy": "Trained with {} and tested with the same text noise",
    "original": "Trained with {} and tested on the original text",
    "highest-test": "Trained with {} and tested at the highest test level",
}
"""How a sentence names the score that it is about."""

SCORED_ON: dict[Scenario, str] = {
    "clean": "clean",
    "original": "original",
    "noisy": "noisy, as trained",
    "highest-test": "noisy, highest test level",
    "noisy-test": "noisy, trained without",
}
"""How a table names it."""

CELL = ["model", "noise", "level", "seed"]
"""The columns that tell one dataset's cells apart, in `DatasetResults.rows`."""

# Overlap in less than this share of the test set can raise a score by one point at most.
HARMLESS_OVERLAP = 0.01


@dataclass(frozen=True)
class Averaging:
    """What the interval of a mean over seeds must allow for, besides the seeds themselves."""

    stopped: bool  # seeds were added until the intervals were narrow
    sampled_rows: float | None  # under `limit`, other rows would move a score as a share of so many

    @classmethod
    def of(cls, rows: pd.DataFrame) -> Self:
        until, sampled = (rows[x].min() if x in rows else math.nan for x in ("until", "sampled"))
        return cls(until > 0, sampled if sampled > 0 else None)

    def score(self, values: Iterable[float]) -> Estimate | None:
        found = Estimate.of(values, self.stopped)
        if found and found.margin is not None and self.sampled_rows:
            of_sample = sampling_margin(found.mean, self.sampled_rows)
            return replace(found, margin=math.hypot(found.margin, of_sample))
        return found

    def difference(self, values: Iterable[float]) -> Estimate | None:
        """It has no interval under `limit`, as scores alone do not tell what other rows give."""
        found = Estimate.of(values, self.stopped)
        return replace(found, margin=None) if found and self.sampled_rows else found


@dataclass(frozen=True)
class Curves:
    """One dataset's curves in one scenario."""

    scenario: Scenario
    rows: pd.DataFrame  # one for each model, noise, level and seed

    @cached_property
    def levels(self) -> dict[str, list[float]]:
        """The levels of each kind of noise, in rising order."""
        by_noise = self.rows.groupby("noise", sort=False)["level"]
        return {noise: sorted(levels.unique()) for noise, levels in by_noise}

    @property
    def noises_with_a_start(self) -> list[str]:
        """The kinds of noise that have level 0 and a higher one, so that a loss can be measured."""
        return [noise for noise, levels in self.levels.items() if levels[0] == 0 < levels[-1]]

    @cached_property
    def weights(self) -> pd.Series:
        """The weight of each noise and level in a model's mean. Each kind counts the same.

        Only the levels that were run count, since nobody knows what a curve does between them.
        """
        kinds = self.levels.items()
        return pd.Series({(n, x): 1 / len(own) / len(kinds) for n, own in kinds for x in own})

    @cached_property
    def complete(self) -> pd.DataFrame:
        """The score, with a row for each model and seed whose cells all finished.

        There is a column for each noise and level.
        """
        grid = self.rows.pivot(index=["model", "seed"], columns=["noise", "level"], values="score")
        return grid.reindex(columns=self.weights.index).dropna()

    @cached_property
    def on_shared_seeds(self) -> pd.DataFrame:
        """The rows of `complete` whose seed all models have, or all rows if no seed is shared."""
        models, seeds = (self.complete.index.get_level_values(name) for name in ("model", "seed"))
        everywhere = seeds.map(seeds.value_counts()) == models.nunique()
        return self.complete[everywhere] if everywhere.any() else self.complete

    @cached_property
    def means(self) -> dict[str, Estimate]:
        """Each model's mean score over the levels that were run, with the highest first."""
        by_model = (self.on_shared_seeds @ self.weights).groupby("model")
        averaging = Averaging.of(self.rows)
        means = {model: mean for model, own in by_model if (mean := averaging.score(own))}
        return dict(sorted(means.items(), key=lambda pair: -pair[1].mean))

    @cached_property
    def score_keys(self) -> dict[tuple[str, str, float, int], str]:
        """The key of the score of each model, noise, level and seed."""
        return dict(self.rows.set_index(CELL)["score_keys"].items())

    def by_text(
        self, model: str, score_by_text: ScoreByText, weights: pd.Series | None = None
    ) -> BySeed:
        """Give, for each of a model's whole seeds, what each test text adds to its mean."""
        weights, keys = self.weights if weights is None else weights, self.score_keys
        return {
            seed: np.dot(
                weights, [score_by_text(keys[model, n, x, seed]) for n, x in weights.index]
            )
            for seed in self.complete.loc[model].index
        }

    def only(self, **values: Collection[str]) -> "Curves":
        """Keep some models or kinds of noise, so that failures elsewhere do not matter."""
        return replace(self, rows=self.rows[self.rows[list(values)].isin(values).all(axis=1)])


@dataclass(frozen=True)
class DatasetResults:
    """One dataset's rows of the results, and what is needed to judge them.

    In these rows, `score` is the study's metric, and `baseline` is that of always guessing
    `guessed_class`. `model` names the whole way of training, as in "svm + prune", and
    `model_alone` leaves out the remedy. `noise` has its settings in its name, and `noise_alone`
    is the entry's name. A model with a grid has the rows of the setting that the evaluation
    `chosen_by` chose in each cell. With no cross-validation, each setting is a model. `until` and
    `most` are those of a model's seeds, if it has them, and `sampled` is for `Averaging`.
    """

    all_rows: pd.DataFrame  # at every setting of the dataset, and under every test noise
    corpus: Corpus
    has_true_labels: bool  # in its test set
    score_by_text: ScoreByText
    copies: NDArray[np.integer]  # a number for each test row, which the copies of a text share
    checked_rows: Mapping[str, int] = field(default_factory=dict)  # by the name of each remedy
    existing_models: tuple[str, ...] = ()  # the names of those that were trained elsewhere
    recipes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # their parts that ran
    metric: Metric = field(default_factory=Metric)
    efficiency: float = 1.0  # of that metric on the test set
    unseen_score: Callable[[str], float] = lambda key: math.nan  # on the texts that are new
    new_texts: Callable[[], NDArray[np.bool_]] = lambda: np.zeros(0, bool)  # marks those
    rival: "DatasetResults | None" = None  # the same by macro-F1, or by accuracy if that is not it
    axes: tuple[str, ...] = ()  # the columns of the settings that have a grid
    untuned_rows: pd.DataFrame | None = None  # `all_rows` before cross-validation chose, if it did
    shares_test_rows: bool = True  # all settings of the dataset do

    @cached_property
    def stopped(self) -> bool:
        """Whether seeds were added until the intervals were narrow."""
        return Averaging.of(self.all_rows).stopped

    @cached_property
    def rows(self) -> pd.DataFrame:
        """A row for each cell and evaluation, at the dataset's main setting and no test noise."""
        return at_main_setting(self.all_rows, self.axes)

    @cached_property
    def every_setting(self) -> "DatasetResults":
        """The same results, in which each setting of a model's grid is a model of its own."""
        if self.untuned_rows is None:
            return self
        rival = self.rival and self.rival.every_setting
        return replace(self, all_rows=self.untuned_rows, untuned_rows=None, rival=rival)

    @cached_property
    def tuned(self) -> dict[str, str]:
        """For each model whose setting was chosen, the evaluation that chose it."""
        chosen = self.rows.reindex(columns=["model", "chosen_by"]).dropna()
        return dict(chosen.itertuples(index=False))

    def noise_at(self, noise: str, level: float) -> str | None:
        """Give the noise, or None if none is added at this level."""
        return noise if level or noise in self._fixed_noises else None

    def untouched_in(self, curves: Curves) -> tuple[str, ...]:
        """Training noise never reaches a model that was trained elsewhere."""
        return () if curves.scenario == "noisy-test" else self.existing_models

    @cached_property
    def _fixed_noises(self) -> set[str]:
        return set(self.rows.loc[has_fixed_noise(self.rows), "noise"])

    @property
    def models(self) -> list[str]:
        return list(self.rows["model"].unique())

    @cached_property
    def plain_models(self) -> list[str]:
        """The models that have no remedy, which would hide what a noise costs. Or else all."""
        alone = set(self.rows.get("model_alone", ()))
        return [model for model in self.models if model in alone] or self.models

    @cached_property
    def _effective_rows(self) -> float:
        return self.efficiency * effective_rows(self.copies)

    def sampling_error(self, score: float) -> float:
        """Give half the 95% interval of a test score. Copies of a text are one unit in it."""
        return sampling_margin(score, self._effective_rows)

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
        return self.seen_share >= HARMLESS_OVERLAP

    @cached_property
    def curves(self) -> list[Curves]:
        """The curves that claims may rest on. The first is the one that ranks the most models."""
        every = curves_of(self.rows) if self.has_honest_scores else []
        return sorted(every, key=lambda curves: -curves.rows["model"].nunique())

    @cached_property
    def ranked_pairs(self) -> dict[Scenario, tuple[Comparison, ...]]:
        """Every pair of models in each scenario's ranking."""
        return {each.scenario: self.compare(each, each.weights) for each in self.curves}

    def compare(self, curves: Curves, weights: pd.Series) -> tuple[Comparison, ...]:
        """Test every pair of models by a weighted sum of their scores at some noises and levels."""
        if len(curves.means) < 2:
            return ()
        means = (curves.on_shared_seeds[weights.index] @ weights).groupby("model").apply(fmean)
        means = means.sort_values(ascending=False, kind="stable").to_dict()
        by_text = {model: curves.by_text(model, self.score_by_text, weights) for model in means}
        return compare_all(means, by_text, self.stopped)

    @cached_property
    def without_noise(self) -> pd.DataFrame:
        """The finished test scores of each model and seed with no noise added, if there are any."""
        rows = on_test_set(self.rows).dropna(subset="score")
        rows = rows[~is_noised(rows) & (rows["test_level"].fillna(0) == 0)]
        clean_first = rows.sort_values("evaluation", kind="stable")
        return clean_first.drop_duplicates(["model", "seed"]).sort_index()

    @cached_property
    def baseline(self) -> float:
        """The test score of always guessing one class, or NaN with no test score."""
        return float(on_test_set(self.rows)["baseline"].max())


def at_main_setting(rows: pd.DataFrame, axes: Iterable[str]) -> pd.DataFrame:
    """Keep the largest training size, and the first value of the dataset's other axes."""
    for axis in (each for each in axes if each.startswith("dataset.")):
        values = rows[axis]
        rows = rows[values == (values.max() if axis == "dataset.train_size" else values.iloc[0])]
    return rows[rows["test_noise"].isna()] if "test_noise" in rows else rows


def curves_of(rows: pd.DataFrame) -> list[Curves]:
    """Give the curves of each scenario in one dataset's results.

    A scenario leaves out a noise for which it only repeats scores. Under label noise, for
    example, `noisy` is the same score as `clean`. It also leaves out a noise that has only level
    0, unless all do.
    """
    clean, noisy, original = (rows[rows["evaluation"] == x] for x in ("clean", "noisy", "original"))
    clean = pd.concat([clean, _tested_at_0(noisy)], ignore_index=True).drop_duplicates(CELL)
    alike, untrained = noisy[noisy["test_level"] == noisy["level"]], noisy[~is_noised(noisy)]
    scenarios: dict[Scenario, pd.DataFrame] = {
        "clean": clean,
        "noisy": _with_start(alike, clean),
        "original": original,
        "highest-test": _at_highest_test_level(noisy, pd.concat([clean, alike, original])),
        "noisy-test": _with_start(untrained.assign(level=untrained["test_level"]), clean),
    }
    found, seen = [], set[str]()
    for scenario, own in scenarios.items():
        is_new = own["score_keys"].notna() & ~own["score_keys"].isin(seen)
        if is_new.any():
            kept = own[own["noise"].isin(own.loc[is_new, "noise"])]
            is_added = kept.groupby("noise")["level"].transform("max") > 0
            is_added |= has_fixed_noise(kept)
            found.append(Curves(scenario, kept[is_added] if is_added.any() else kept))
            seen.update(own["score_keys"].dropna())
    return found


def _tested_at_0(noisy: pd.DataFrame) -> pd.DataFrame:
    """Give the scores on test text without noise, of the curves that have one above level 0."""
    rows = noisy[(noisy["test_level"] == 0) & ~has_fixed_noise(noisy)]
    return rows[rows.groupby(["model", "noise"])["level"].transform("max") > 0]


def _at_highest_test_level(noisy: pd.DataFrame, told: pd.DataFrame) -> pd.DataFrame:
    """Leave out the curves whose highest training level is among the rows `told`."""
    highest = noisy.groupby(["model", "noise"])[["level", "test_level"]].transform("max")
    ends = pd.MultiIndex.from_arrays([noisy["model"], noisy["noise"], highest["level"]])
    is_told = ends.isin(pd.MultiIndex.from_frame(told[["model", "noise", "level"]]))
    return noisy[(noisy["test_level"] == highest["test_level"]) & (highest["level"] > 0) & ~is_told]


def _with_start(noisy: pd.DataFrame, clean: pd.DataFrame) -> pd.DataFrame:
    """Where `test_levels` lacks 0, a noisy curve starts from `clean`, which is the same score."""
    start = clean[~is_noised(clean)].merge(noisy[["model", "noise"]].drop_duplicates())
    return pd.concat([noisy, start], ignore_index=True).drop_duplicates(CELL)


def has_fixed_noise(rows: pd.DataFrame) -> pd.Series:
    """Tell which rows have noise even at level 0, from a part of a recipe with its own level."""
    return rows.get("has_fixed_noise", pd.Series(False, rows.index))


def is_noised(rows: pd.DataFrame) -> pd.Series:
    """Tell which rows are of a cell that was trained with added noise."""
    return (rows["level"] > 0) | has_fixed_noise(rows)


def on_test_set(rows: pd.DataFrame) -> pd.DataFrame:
    """Leave out the rows of cross-validation."""
    return rows[~rows["evaluation"].str.startswith("dirty")]


def noise_and_level(noise: str | None, level: float) -> str:
    """Name a noise and its level, as in "under flip at 0.2". None is no noise: see `noise_at`."""
    return f"under {noise} at {level:g}" if noise else "with no noise added"
