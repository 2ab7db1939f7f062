"""Two noises at once: training under one and testing under another, and crossing two."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
import pandas as pd

from sweep.pages.table import Table, with_margin
from sweep.questions.run.curves import Averaging, DatasetResults, at_main_setting, is_noised
from sweep.questions.run.figures import Drawing, draw_scores
from sweep.questions.run.findings.base import Finding, Rank
from sweep.stats.intervals import Estimate, Interval
from sweep.stats.significance import Spread
from sweep.wording import listed, signed

_NO_NOISE, _CLEAN = "no added noise", "clean text"
_MOST_TOLD = 3  # noises in a sentence, and models in a figure
_NEGLIGIBLE = 0.01  # or a tenth of the two harms, if that is more


@dataclass(frozen=True)
class Contrast:
    """A weighted sum of some scores of one model, on the seeds that they all have."""

    scores: tuple[float, ...]  # their means
    estimate: float
    interval: Interval | None  # None with one seed, or if test texts were trained on

    @classmethod
    def of(
        cls, data: DatasetResults, terms: Sequence[tuple[int, pd.DataFrame]], tests: int
    ) -> Self | None:
        """The intervals of so many `tests` hold all at once, for new seeds and new test texts."""
        keys = [dict(zip(rows["seed"], rows["score_keys"], strict=True)) for _, rows in terms]
        if not (seeds := sorted(set.intersection(*map(set, keys)))):
            return None
        by_text = np.array([[data.score_by_text(own[seed]) for seed in seeds] for own in keys])
        gaps = np.tensordot([weight for weight, _ in terms], by_text, 1)
        mean, margin = float(gaps.mean()), Spread.of(gaps, data.stopped).margin(tests)
        is_known = len(seeds) > 1 and not data.overlap_matters
        most = sum(max(weight, 0) for weight, _ in terms)  # since scores are from 0 to 1
        low, high = max(mean - margin, -most), min(mean + margin, most)
        interval = Interval(mean, low, high) if is_known else None
        return cls(tuple(by_text.mean((1, 2)).tolist()), mean, interval)

    @property
    def sign(self) -> int:
        """1 or -1 if it is above or below 0 by more than chance, and else 0."""
        return (self.interval.low > 0) - (self.interval.high < 0) if self.interval else 0

    def span(self, sign: int = 1) -> str:
        ends = (self.interval.low, self.interval.high) if self.interval else ()
        return " to ".join(signed(x) for x in sorted(100 * sign * end for end in ends))


@dataclass(frozen=True)
class Transfer(Finding):
    """What training under each noise does to one model's score under each test noise."""

    name = "transfer"
    title = "Training noise against test noise"
    caption = (
        "The {metric} on the test set, by the noise of the training rows and that of the test "
        "text. One fit gives a whole row. A ± is a 95% interval."
    )

    model: str
    metric: str
    scores: dict[tuple[str, str], Estimate | None]  # by the training's noise and the test's
    # At each noise's highest level, by the test's noise and then the training's, against no noise.
    gains: dict[str, dict[str, Contrast]]
    tests: tuple[str, ...]  # each test noise at its highest level
    panels: dict[str, pd.DataFrame]  # the mean scores of a few models, for the first of them
    curves: dict[str, dict[float, float]]  # trained with no noise: by test noise, and by its level

    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        if "test_noise" not in data.all_rows or not data.has_honest_scores:
            return
        rows = at_main_setting(data.all_rows.rename(columns={"test_noise": "under"}), data.axes)
        rows = rows[rows["under"].notna() | (rows["evaluation"] == "clean")].dropna(subset="score")
        rows = rows.assign(
            train=_at(rows["noise"], rows["level"]).where(is_noised(rows), _NO_NOISE),
            test=_at(rows["under"], rows["test_level"]).fillna(_CLEAN),
        )
        trains = _highest(rows[is_noised(rows)], "noise", "level", "train")
        tests = _highest(rows, "under", "test_level", "test")
        rows = rows.drop_duplicates(["model", "train", "test", "seed"])
        squares = dict(list(rows.groupby(["model", "train", "test"], sort=False)))
        models = [x for x in data.plain_models if x in set(rows["model"])] if tests else []
        panels = {x: _means(rows[rows["model"] == x], "train", "test") for x in models[:_MOST_TOLD]}
        for model in models:
            gains: dict[str, dict[str, Contrast]] = {test: {} for test in tests}
            for test, train in product(tests, trains):
                both = [squares.get((model, each, test), rows[:0]) for each in (train, _NO_NOISE)]
                count = len(models) * len(tests) * len(trains)
                if gain := Contrast.of(data, [(1, both[0]), (-1, both[1])], count):
                    gains[test][train] = gain
            scores = {
                (train, test): Averaging.of(own).score(own["score"])
                for (name, train, test), own in squares.items()
                if name == model
            }
            plain = rows[(rows["model"] == model) & (rows["train"] == _NO_NOISE)]
            start = {0.0: clean.mean} if (clean := scores.get((_NO_NOISE, _CLEAN))) else {}
            curves = {
                noise: start | own.groupby("test_level")["score"].mean().to_dict()
                for noise, own in plain.groupby("under", sort=False)
            }
            own = panels if model == models[0] else {}
            yield cls(model, data.metric.words, scores, gains, tests, own, curves)

    @property
    def rank(self) -> Rank:
        return Rank.ANSWER if self.panels else Rank.DETAIL

    def headline(self) -> str:
        """Give the score under every test noise, and the greatest effect that is proven."""
        if not (gains := [(x, test) for test in self.tests for x in self.gains[test].values()]):
            return self._scores(next(iter(self.scores))[0])
        gain, test = max(gains, key=lambda pair: abs(pair[0].sign * pair[0].estimate))
        if gain.sign:
            return f"{self._scores(_NO_NOISE)} Under {test}, training {self._effects(test)}."
        unproven = " No training noise is shown to change a score on noisy text."
        return self._scores(_NO_NOISE) + unproven * bool(gain.interval)

    def sentence(self) -> str:
        told = [self._gains_under(x) for x in self.tests[:_MOST_TOLD] if self.gains[x]]
        return " ".join(told) or self.headline()

    def _scores(self, train: str) -> str:
        scores = [
            f"{score.mean:.1%} {'on' if test == _CLEAN else 'under'} {test}"
            for test in (_CLEAN, *self.tests)
            if (score := self.scores.get((train, test)))
        ]
        return f"Trained with {train}, {self.model} scores {listed(scores, most=5)}."

    def _gains_under(self, test: str) -> str:
        start = max(self.gains[test].values(), key=lambda gain: gain.estimate).scores[1]
        return (
            f"Tested under {test}, {self.model} scores {start:.1%} if trained with "
            f"{_NO_NOISE}. Training {self._effects(test)}."
        )

    def _effects(self, test: str) -> str:
        def effect(gain: Contrast) -> str:
            if gain.sign:
                verb, points = "adds" if gain.sign > 0 else "costs", abs(100 * gain.estimate)
                return f"{verb} {points:.1f} points ({gain.span(gain.sign)})"
            if gain.interval:
                return f"has no proven effect ({gain.span()} points)"
            return f"changes that by {signed(100 * gain.estimate, plus=True)} points, untested"

        gains = sorted(self.gains[test].items(), key=lambda x: (not x[1].sign, -x[1].estimate))
        return ", and ".join(f"with {train} {effect(gain)}" for train, gain in gains[:_MOST_TOLD])

    def figure(self) -> Drawing | None:
        labels = "tested on", "trained with"
        return draw_scores(self.panels, *labels, f"Test {self.metric}.") if self.panels else None

    @classmethod
    def table(cls, by_dataset: Mapping[str, Sequence[Self]]) -> Table:
        cells: dict[tuple[str, ...], dict[str, str]] = {}
        for dataset, found in by_dataset.items():
            for each in found:
                for (train, test), score in each.scores.items():
                    cells.setdefault((dataset, each.model, train), {})[test] = with_margin(score, 3)
        return Table.of_cells(["dataset", "model", "trained with"], cells, names=3)


@dataclass(frozen=True)
class Crossing:
    """One model's scores over the levels of a recipe and those of a part with its own level."""

    model: str
    is_test_noised: bool
    names: tuple[str, str]  # of the noise that takes the recipe's level, and of that part
    rows: pd.DataFrame  # with the part's level as `other`

    @classmethod
    def all_in(cls, data: DatasetResults) -> Iterator[Self]:
        rows = data.rows.dropna(subset="score")
        rows = rows[rows["model"].isin(data.plain_models)]
        axes = [axis for axis in data.axes if axis.startswith("noise.")]
        for axis, noise in product(axes, rows["noise_alone"].unique() if axes else ()):
            own = rows[rows["noise_alone"] == noise].dropna(subset=axis)
            if own.empty or not (part := re.fullmatch(r"noise\.(.+)\.level", axis)):
                continue
            parts = own["cell"].iloc[0].parameters.get("noise.parts", ())
            leader = " + ".join(each["kind"] for each in parts if "level" not in each)
            for other in (x for x in axes if x != axis and own[x].notna().any()):
                own = own[own[other] == own[other].iloc[0]]  # which stays at its first value
            clean = own[own["evaluation"] == "clean"]
            noisy = own[(own["evaluation"] == "noisy") & (own["test_level"] == own["level"])]
            for scored in (
                (noisy, clean) if {*noisy["score_keys"]} - {*clean["score_keys"]} else [clean]
            ):
                for model, of_model in scored.groupby("model", sort=False):
                    found = of_model.assign(other=of_model[axis])
                    if leader and all(
                        found[x].min() == 0 < found[x].max() for x in ("level", "other")
                    ):
                        yield cls(model, scored is noisy, (leader, part[1]), found)

    @property
    def levels(self) -> tuple[float, float]:
        return self.rows["level"].max(), self.rows["other"].max()

    @property
    def tested_on(self) -> str:
        return "the same text noise" if self.is_test_noised else _CLEAN

    def excess(self, data: DatasetResults, tests: int) -> Contrast | None:
        """Give the harm of both less that of each. The scores: neither, first, second, both."""
        (first, second), rows = self.levels, self.rows
        corners = [(-1, 0, 0), (1, first, 0), (1, 0, second), (-1, first, second)]
        terms = [(x, rows[(rows["level"] == a) & (rows["other"] == b)]) for x, a, b in corners]
        return Contrast.of(data, terms, tests)


@dataclass(frozen=True)
class Interaction(Finding):
    """Whether the harms of two crossed noises add up, at the highest level of each."""

    name = "crossed"
    title = "Two noises crossed"
    caption = (
        "The points of {metric} that each noise costs at its highest level, alone and together. "
        "The 95% intervals allow for seeds and test rows, and hold for all of a dataset at once."
    )

    crossing: Crossing
    excess: Contrast
    baseline: float
    metric: str
    panels: dict[str, pd.DataFrame]  # the mean scores of a few crossings, for the first of them

    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        every = list(Crossing.all_in(data)) if data.has_honest_scores else []
        found = [(x, excess) for x in every if (excess := x.excess(data, len(every)))]
        for number, (crossing, excess) in enumerate(found):
            drawn = [x for x in every if x.names == crossing.names and not number][:_MOST_TOLD]
            panels = {
                f"{x.model}, tested on {x.tested_on}": _means(x.rows, "level", "other")
                for x in drawn
            }
            yield cls(crossing, excess, data.baseline, data.metric.words, panels)

    @property
    def rank(self) -> Rank:
        return Rank.ANSWER if self.panels else Rank.DETAIL

    @property
    def harms(self) -> list[float]:
        """Of the first noise, of the second, and of both."""
        start, *others = self.excess.scores
        return [start - score for score in others]

    @property
    def adds_up(self) -> bool:
        """Whether any excess is shown to be too small to matter."""
        limit, found = max(_NEGLIGIBLE, sum(self.harms[:2]) / 10), self.excess.interval
        return bool(found and not self.excess.sign and -limit <= found.low and found.high <= limit)

    def sentence(self) -> str:
        crossing = self.crossing
        names = [f"{x} at {y:g}" for x, y in zip(crossing.names, crossing.levels, strict=True)]
        first, second, both = (signed(100 * x) for x in self.harms)
        told = f"loses {first} points to {names[0]}, {second} to {names[1]} and {both} to both"
        if min(self.harms) < 0:
            start, first, second, both = (f"{x:.1%}" for x in self.excess.scores)
            told = (
                f"goes from {start} to {first} with {names[0]}, to {second} with {names[1]} and "
                f"to {both} with both"
            )
        return f"Tested on {crossing.tested_on}, {crossing.model} {told}. {self._verdict()}"

    def _verdict(self) -> str:
        excess = self.excess
        if excess.sign:
            points, side = abs(100 * excess.estimate), "more" if excess.sign > 0 else "less"
            said = f"That is {points:.1f} points {side} than the sum ({excess.span(excess.sign)})"
            is_at_floor = excess.sign < 0 and excess.scores[0] - sum(self.harms[:2]) < self.baseline
            return said + ", which would have left it below guessing" * is_at_floor + "."
        if not excess.interval:
            return "Whether they add up is not tested: that takes several seeds and new test texts."
        span = f"together they cost {excess.span()} points more than their sum"
        if self.adds_up:
            return f"The harms add up: {span}."
        return f"This study cannot tell whether the harms add up: {span}. More seeds narrow that."

    def figure(self) -> Drawing | None:
        across, down = (f"{name} level" for name in reversed(self.crossing.names))
        return (
            draw_scores(self.panels, across, down, f"Test {self.metric}.") if self.panels else None
        )

    @classmethod
    def table(cls, by_dataset: Mapping[str, Sequence[Self]]) -> Table:
        rows = [
            [
                *(dataset, x.crossing.model, " × ".join(x.crossing.names), x.crossing.tested_on),
                *(signed(100 * each) for each in (*x.harms, x.excess.estimate)),
                x.excess.span(),
            ]
            for dataset, found in by_dataset.items()
            for x in found
        ]
        harms = ["first alone", "second alone", "both", "more than the sum", "95% interval"]
        return Table(["dataset", "model", "noises", "tested on", *harms], rows, names=4)


def _at(names: pd.Series, levels: pd.Series) -> pd.Series:
    return names.astype("str") + levels.map(" at {:g}".format).astype("str")


def _highest(rows: pd.DataFrame, noise: str, level: str, title: str) -> tuple[str, ...]:
    """Give the title of each noise at its highest level, which no score has chosen."""
    return tuple(rows.loc[rows.groupby(noise, sort=False)[level].idxmax(), title])


def _means(rows: pd.DataFrame, down: str, across: str) -> pd.DataFrame:
    return rows.pivot_table("score", down, across, sort=False)
