"""How the best value of a parameter moves with the noise, and what tuning on dirty rows costs."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sweep.pages.table import Table
from sweep.questions.run.curves import (
    SCORED_ON,
    TRAINED_AND_TESTED,
    DatasetResults,
    Scenario,
    at_main_setting,
    curves_of,
    noise_and_level,
)
from sweep.questions.run.figures import Drawing, draw_settings
from sweep.questions.run.findings.base import Finding, Rank
from sweep.stats.best import cost_of_choosing, may_be_best
from sweep.store.plans import Coordinates
from sweep.study.entries import AS_GIVEN
from sweep.wording import TRAIN_SIZE, counted, listed, method_name, spelt, variant_name

_WORTH_TELLING = 0.01  # a lead that is not proven


@dataclass(frozen=True)
class ValueCurves:
    """One model under one noise, at each value of a parameter. All else is the same."""

    scenario: Scenario
    model: str
    noise: str
    means: pd.DataFrame  # a row for each value as it is spelt, and a column for each level
    may_be_best: pd.DataFrame  # in the same shape
    seeds: int  # the fewest at any level

    def best_at(self, level: float) -> list[str]:
        return list(self.means.index[self.may_be_best[level]])

    @property
    def move(self) -> tuple[float, float] | None:
        """The lowest level, and then the highest, of two at which no one value can be the best."""
        best = self.may_be_best
        apart = [(a, b) for a, b in combinations(best, 2) if not (best[a] & best[b]).any()]
        return min(apart, key=lambda pair: (pair[0], -pair[1]), default=None)


@dataclass(frozen=True)
class Tuning(Finding):
    """A parameter with a grid, of a model, a remedy, a noise or the dataset, against the level."""

    name = "tuning"
    title = "Each parameter against the level"
    caption = (
        "Mean test {metric} at each value of a parameter. A frame or a * marks the values that may "
        "be the best at that level: the others are behind by more than chance. This looks at the "
        "test set, so it explains the scores, and is no way to choose a value."
    )

    axis: str
    metric: str
    curves: tuple[ValueCurves, ...]  # those whose best value moves come first
    is_numeric: bool  # the curves then have the values in rising order
    obstacle: str  # why no value can be called the best, if there is a reason

    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        axes = data.axes if data.has_honest_scores else ()
        found = [each for axis in axes if (each := cls._of_axis(axis, data)).curves]
        yield from sorted(
            found, key=lambda each: (each.rank is Rank.DETAIL, not each.curves[0].move)
        )

    @classmethod
    def _of_axis(cls, axis: str, data: DatasetResults) -> Self:
        obstacle = "many test texts are also training texts" * data.overlap_matters
        if axis.startswith("dataset.") and axis != TRAIN_SIZE and not data.shares_test_rows:
            obstacle = "the settings of this dataset have different test rows"
        grids, curves = dict(_grids(axis, data)), []
        places = sum(len(keys.index.unique("level")) for keys, _ in grids.values())
        for place, (keys, means) in grids.items():
            best = pd.DataFrame(True, means.index, means.columns)
            for level in () if obstacle else means:
                kept = may_be_best(_by_text(keys.loc[level], data), places, data.stopped)
                best[level] = np.isin(np.arange(len(best)), kept)
            curves.append(ValueCurves(*place, means, best, int(keys.groupby("level").size().min())))
        curves.sort(key=lambda each: not each.move)
        return cls(axis, data.metric.words, tuple(curves), _is_numeric(axis, data), obstacle)

    @property
    def parameter(self) -> str:
        return self.axis.partition(".")[2]

    @property
    def rank(self) -> Rank:
        """That more rows or less noise score higher is no news."""
        if self.axis == TRAIN_SIZE or self.axis.startswith("noise."):
            return Rank.FURTHER if self.curves[0].move else Rank.DETAIL
        return Rank.ANSWER

    def headline(self) -> str:
        if self.obstacle:
            return f"No {self.parameter} can be called the best, since {self.obstacle}."
        curves, levels = self.curves[0], self.curves[0].means.columns
        noise = curves.noise if len(levels) > 1 else f"{curves.noise} at {levels[0]:g}"
        where = (
            TRAINED_AND_TESTED[curves.scenario].format(noise)
            if curves.noise != AS_GIVEN.name
            else "On the test set"
        )
        best = f"{where}, the best {self.parameter} for {curves.model}"
        on_one_seed = " This rests on one seed." * (curves.seeds == 1)
        if curves.move:
            return f"{best} {self._move(curves, *curves.move)}{on_one_seed}"
        everywhere = list(curves.means.index[curves.may_be_best.all(axis=1)])
        if len(levels) == 1:
            scores = curves.means[levels[0]]
            top = (
                f"With {self.parameter}={scores.idxmax()}, the {self.metric} is {scores.max():.1%}."
            )
            if len(everywhere) == len(scores):
                return f"{best} may be any of those tried. {top}"
            return f"{best} is {_either(everywhere)}. {top}{on_one_seed}"
        if everywhere and (curves.may_be_best.sum() == 1).all():
            return f"{best} is {_either(everywhere)} at every level.{on_one_seed}"
        hint = f": {_either(everywhere)} may be best at every level" if everywhere else ""
        said = f"{best} is not shown to move with the level{hint}."
        old, new = (curves.means[level].idxmax() for level in levels[[0, -1]])
        if curves.means[levels[-1]][new] - curves.means[levels[-1]][old] >= _WORTH_TELLING:
            said += (
                f" The highest mean is that of {old} at level {levels[0]:g} and of {new} at level "
                f"{levels[-1]:g}, which may be chance."
            )
            said += " Five or more seeds may tell." * (curves.seeds < 5)
        return said

    def _move(self, curves: ValueCurves, low: float, high: float) -> str:
        before, after, verb = curves.best_at(low), curves.best_at(high), "changes"
        if self.is_numeric:
            gaps = np.subtract.outer(*map(curves.means.index.get_indexer, (after, before)))
            verb = "falls" if (gaps < 0).all() else "rises" if (gaps > 0).all() else verb
        old, new = (curves.means[level].idxmax() for level in (low, high))
        return (
            f"{verb}: it is {_either(before)} at level {low:g}, and {_either(after)} at level "
            f"{high:g}. There, the {self.metric} is {curves.means[high][new]:.1%} with "
            f"{self.parameter}={new}, and {curves.means[high][old]:.1%} with "
            f"{self.parameter}={old}."
        )

    def sentence(self) -> str:
        said, others = self.headline(), self.curves[1:]
        if others and not self.obstacle:
            moves = sum(bool(each.move) for each in others)
            said += f" A move is shown in {moves} of {counted(len(others), 'other curve')}."
        return said

    def figure(self) -> Drawing:
        shown: dict[tuple[str, ...], tuple[pd.DataFrame, pd.DataFrame]] = {
            (x.model, x.noise, SCORED_ON[x.scenario]): (
                x.means,
                x.may_be_best & (not self.obstacle),
            )
            for x in self.curves
        }
        return draw_settings(shown, self.parameter, self.metric)

    @classmethod
    def table(cls, by_dataset: Mapping[str, Sequence[Self]]) -> Table:
        cells: dict[tuple[str, ...], dict[str, str]] = {
            (dataset, found.axis, x.model, x.noise, SCORED_ON[x.scenario], value): {
                f"at {level:g}": "* " * bool(x.may_be_best[level][value] and not found.obstacle)
                + f"{x.means[level][value]:.3f}"
                for level in x.means
            }
            for dataset, own in by_dataset.items()
            for found in own
            for x in found.curves
            for value in x.means.index
        }
        header = ["dataset", "parameter", "model", "noise", "scored on", "value"]
        return Table.of_cells(header, cells, names=6)


def _grids(
    axis: str, data: DatasetResults
) -> Iterator[tuple[tuple[Scenario, str, str], tuple[pd.DataFrame, pd.DataFrame]]]:
    """For each scenario, model and noise, give the scores' keys and means at each value.

    The keys have a row for each level and seed at which all values have a score.
    """
    role = axis.partition(".")[0]
    source = data.every_setting if role == "model" else data
    rows = at_main_setting(source.all_rows, set(data.axes) - {axis}).dropna(subset=axis)
    cells = rows["cell"]
    rows["value"] = [spelt(cell.settings[axis]) for cell in cells]
    rows["model_alone" if role == "model" else role] = [_without(axis, cell) for cell in cells]
    names = rows.filter(["model_alone", "remedy"]).itertuples(index=False)
    rows["model"] = [method_name(*each) for each in names]
    every = [
        curves.rows.assign(scenario=curves.scenario)
        for _, own in rows.groupby("value", sort=False)
        for curves in curves_of(own)
    ]
    scored = pd.concat(every or [rows.assign(scenario=None)], ignore_index=True)
    for (scenario, model, noise), own in scored.groupby(["scenario", "model", "noise"], sort=False):
        values = list(
            rows.loc[(rows["model"] == model) & (rows["noise"] == noise), "value"].unique()
        )
        values = sorted(values, key=float) if _is_numeric(axis, data) else values
        keys, scores = (
            own.set_index(["level", "seed", "value"])[x]
            .unstack(sort=False)
            .reindex(columns=values)
            .dropna()
            .sort_index()
            for x in ("score_keys", "score")
        )
        if len(keys) and len(values) > 1:
            yield (scenario, model, noise), (keys, scores.groupby("level").mean().T)


def _without(axis: str, cell: Coordinates) -> str:
    """Name the entry that has this axis, with its other settings."""
    role, others = axis.partition(".")[0], {x: cell.settings[x] for x in cell.settings if x != axis}
    return variant_name(getattr(cell, role), role, others)


def _by_text(keys: pd.DataFrame, data: DatasetResults) -> NDArray[np.float64]:
    """From a row for each seed and a column for each setting, give setting × seed × text."""
    return np.array([[data.score_by_text(key) for key in own] for own in keys.to_numpy().T])


def _is_numeric(axis: str, data: DatasetResults) -> bool:
    return bool(data.all_rows[axis].dtype.kind in "if")


def _either(values: Sequence[str]) -> str:
    return " or ".join(listed(values, most=None).rsplit(" and ", 1))


@dataclass(frozen=True)
class Cost:
    """What cross-validation chose at one level of a noise, and how far behind the best that is."""

    noise: str | None
    level: float
    chosen: Counter[str]  # in how many seeds each setting was
    score: float
    best: str  # on the test set
    best_score: float
    low: float  # in points
    high: float


@dataclass(frozen=True)
class TuningCost(Finding):
    """What it costs one model that cross-validation on dirty rows chooses its setting."""

    name = "tuning-cost"
    title = "What cross-validation chose, and what that cost"
    caption = (
        "In each cell, a model with a grid stands for the setting that cross-validation chose on "
        "the training rows, with their noise. The highest test {metric} of several is partly "
        "luck, so the cost against the truly best setting is a range. A model's ranges hold "
        "together with 95% confidence, for these seeds."
    )

    model: str
    evaluation: str  # that chose
    scenario: Scenario
    costs: tuple[Cost, ...]

    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        found = []
        for model, evaluation in () if data.overlap_matters else data.tuned.items():
            for curves in data.curves:
                if costs := tuple(
                    _costs(curves.rows[curves.rows["model"] == model], curves.scenario, data)
                ):
                    found.append(cls(model, evaluation, curves.scenario, costs))
                    break
        yield from sorted(found, key=lambda each: -max(cost.low for cost in each.costs))

    def sentence(self) -> str:
        subject = f"Choosing the setting of {self.model} by {self.evaluation}"
        against = f"against the best setting ({SCORED_ON[self.scenario]} test score)"
        worst, most = max(self.costs, key=lambda x: x.low), max(x.high for x in self.costs)
        if worst.low >= 0.05:
            where = noise_and_level(worst.noise, worst.level)
            return f"{subject} costs {_range(worst)} points {where}, {against}."
        anywhere = " at any level" * (len(self.costs) > 1)
        cost = f"at most {_up(most):.1f} points" if most else "nothing"
        return f"{subject} costs {cost}{anywhere}, {against}."

    @classmethod
    def table(cls, by_dataset: Mapping[str, Sequence[Self]]) -> Table:
        rows = [
            [
                *(dataset, found.model, x.noise or "none added", f"{x.level:g}"),
                "; ".join(f"{_settings(name)} × {seeds}" for name, seeds in x.chosen.most_common()),
                *(
                    _settings(x.best),
                    f"{x.score:.3f}",
                    f"{x.best_score:.3f}",
                    _range(x) if x.high else "0",
                ),
            ]
            for dataset, own in by_dataset.items()
            for found in own
            for x in found.costs
        ]
        header = ["dataset", "model", "noise", "level", "chosen × seeds", "highest"]
        return Table([*header, "score of chosen", "of highest", "cost in points"], rows, names=6)


def _costs(tuned: pd.DataFrame, scenario: Scenario, data: DatasetResults) -> Iterator[Cost]:
    """`tuned` has one model's rows, each of the setting that was chosen."""
    apart = next((x.rows for x in data.every_setting.curves if x.scenario == scenario), tuned[:0])
    apart = apart[apart["whole_grid"].isin(tuned["model"])]
    by_place = {
        (data.noise_at(noise, level), level): (own.dropna(subset="score").set_index("seed"), noise)
        for (noise, level), own in tuned.groupby(["noise", "level"])
    }
    for (noise, level), (own, kind) in by_place.items():
        here = apart[(apart["noise"] == kind) & (apart["level"] == level)].dropna(subset="score")
        keys = here.pivot(index="seed", columns="model_alone", values="score_keys")
        keys = keys.reindex(own.index).dropna()
        if len(keys) and len(keys.columns) > 1:
            chosen = [x.variant("model") for x in own.loc[keys.index, "cell"]]
            scores, numbers = _by_text(keys, data), keys.columns.get_indexer(chosen)
            low, high = cost_of_choosing(scores, numbers, len(by_place))
            means, score = scores.mean((1, 2)), own.loc[keys.index, "score"].mean()
            best = keys.columns[means.argmax()]
            yield Cost(
                noise, level, Counter(chosen), score, best, means.max(), 100 * low, 100 * high
            )


def _settings(model: str) -> str:
    return model.rpartition(" (")[2].removesuffix(")")


def _up(points: float) -> float:
    return float(np.ceil(10 * points) / 10)


def _range(cost: Cost) -> str:
    return f"{cost.low:.1f} to {_up(cost.high):.1f}"
