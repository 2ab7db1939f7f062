"""What a dirty row is worth: how many clean rows would train as good a model."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from sweep.pages import colours
from sweep.pages.table import Table, with_margin
from sweep.questions.run.curves import Averaging, DatasetResults, is_noised
from sweep.questions.run.figures import Drawing, add_legend, model_style, panels, show_panel
from sweep.questions.run.findings.base import Finding, Rank
from sweep.questions.run.findings.trust import Limit
from sweep.stats.intervals import Estimate, Interval
from sweep.stats.worth import clean_rows_worth
from sweep.study.entries import AS_GIVEN
from sweep.wording import TRAIN_SIZE, Setting, variant_name
from trainables.remedies.fix import Oracle

_MOST_TOLD, _MOST_DRAWN = 6, 3
_CLEAN = ("clean", "original")
_RATES = ("rate_wrong_labels", "rate_changed_texts")


@dataclass(frozen=True)
class Point:
    """Some dirty rows' score, and the clean rows that score the same."""

    size: int
    score: Estimate
    worth: Interval  # 0 and infinity stand for anything beyond the sizes that were run
    seeds: int  # that it shares with the clean curve

    @property
    def is_unknown(self) -> bool:
        """Whether no size that was run is ruled out, as on a flat curve."""
        return self.seeds > 1 and (self.worth.low, self.worth.high) == (0, math.inf)

    @property
    def is_placed(self) -> bool:
        return 0 < self.worth.estimate < math.inf and not self.is_unknown

    def in_words(self, sizes: Sequence[int], ones: str = "", interval: str = "") -> str:
        """Round the interval outwards, so that it stays true, but not a size that was run."""
        about, low, high = (
            f"{x:,.0f}" if x in sizes else 0 < x < math.inf and _rounded(x, how)
            for x, how in zip(astuple(self.worth), (round, math.floor, math.ceil), strict=True)
        )
        if low and high:
            return f"about {about}{ones} ({interval}{low} to {high})"
        if low or high:
            bound = f"at least {low}" if low else f"at most {high}"
            beyond = f"more than {low}" if low else f"fewer than {high}"
            return f"about {about}{ones} ({bound})" if about else f"{beyond}{ones}"
        if self.is_unknown:
            return f"an unknown number{ones and ' of' + ones}"
        beyond = f"more than {sizes[-1]:,}" if self.worth.estimate else f"fewer than {sizes[0]:,}"
        return f"{f'about {about}' if about else beyond}{ones} (on one seed)"


@dataclass(frozen=True)
class DirtyCurve:
    """A learning curve under one level of one noise, or under the dataset's own wrong labels."""

    noise: str
    level: float
    dirt: str  # as in "rows with ..."
    points: tuple[Point, ...]  # their sizes rise


@dataclass(frozen=True)
class Worth(Finding):
    """One model's dirty learning curves, read off the clean one."""

    rank = Rank.ANSWER
    name = "worth"
    title = "What a dirty row is worth"
    caption = (
        "The number of clean training rows that give the same {metric} on clean test text. Its 95% "
        "interval allows for the seeds, the test rows and the curve's shape between two sizes. "
        "Nothing is said beyond the sizes that were run."
    )

    metric: str
    settings: Mapping[str, Setting]  # of the dataset's other axes
    model: str
    yardstick: str  # the model of the clean curve, which has no remedy if the study has such a one
    is_clean: bool  # or else that curve still has the dataset's own wrong labels
    clean: Mapping[int, Estimate]  # by size
    curves: tuple[DirtyCurve, ...]
    is_drawn: bool = False

    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        found = [
            each
            for settings, rows in _by_model(data)
            for each in cls._of_model(rows, settings, data)
        ]
        # The model that scores highest comes first, since a reader would use that one.
        settings = [each.settings for each in found]
        found.sort(key=lambda x: (x.model != x.yardstick, settings.index(x.settings), -x.top))
        return (replace(x, is_drawn=number < _MOST_DRAWN) for number, x in enumerate(found))

    @classmethod
    def _of_model(
        cls, rows: pd.DataFrame, settings: Mapping[str, Setting], data: DatasetResults
    ) -> Iterator[Self]:
        untouched = rows[rows["noise"] == AS_GIVEN.name]
        has_own_noise = bool(untouched["rate_wrong_labels"].any())
        plain = untouched[untouched["model"] == untouched["model_alone"]]
        cleaned = untouched[untouched["remedy"] == Oracle.kind]
        is_cleaned = has_own_noise and len(cleaned) > 0 and not data.corpus.lacks_true_labels
        dirty = rows if is_cleaned else rows.drop(untouched.index)
        for model, own in dirty[dirty["remedy"] != Oracle.kind].groupby("model", sort=False):
            clean = plain if len(plain) else untouched[untouched["model"] == model]
            clean = cleaned if is_cleaned else clean
            if curves := tuple(_dirty_curves(own, clean, has_own_noise, data)):
                yield cls(
                    metric=data.metric.words,
                    settings=settings,
                    model=model,
                    yardstick=clean["model_alone" if is_cleaned else "model"].iloc[0],
                    is_clean=is_cleaned or not has_own_noise,
                    clean={
                        int(size): x for size, at in clean.groupby(TRAIN_SIZE) if (x := _score(at))
                    },
                    curves=curves,
                )

    @property
    def top(self) -> float:
        return self.clean[max(self.clean)].mean

    def headline(self) -> str:
        return self._told([x for x in self.curves if x.noise == self.curves[0].noise][-2:])

    def sentence(self) -> str:
        return self._told(self.curves[:_MOST_TOLD])

    def _told(self, curves: Sequence[DirtyCurve]) -> str:
        """Tell each curve's largest size."""
        (first, *others), sizes = curves, list(self.clean)
        ones = " clean ones" if self.is_clean else " rows with no added noise"
        ones += f" for {self.yardstick}" * (self.yardstick != self.model)
        point = first.points[-1]
        where = f" on {variant_name('the dataset', 'dataset', self.settings)}" * bool(self.settings)
        said = [
            f"For {self.model}{where}, {point.size:,} rows with {first.dirt} are worth "
            f"{point.in_words(sizes, ones, '95% interval: ')}."
        ]
        for curve in others:
            last = curve.points[-1]
            rows = "they" if last.size == point.size else f"{last.size:,} rows"
            said.append(f"With {curve.dirt}, {rows} are worth {last.in_words(sizes)}.")
        if any(each.points[-1].is_unknown for each in curves):
            span, seeds = f"{sizes[0]:,} to {sizes[-1]:,}", point.seeds
            said.append(f"From {span} rows, the score rises too little for {seeds} seeds to tell.")
        return " ".join(said)

    def figure(self) -> Drawing | None:
        if not self.is_drawn:
            return None
        noises = list(dict.fromkeys(each.noise for each in self.curves))[:_MOST_DRAWN]
        with panels(1, len(noises), (5.2 if len(noises) == 1 else 3.6, 2.7)) as (figure, [row]):
            for axes, noise in zip(row, noises, strict=True):
                show_panel(axes, variant_name(self.model, "dataset", self.settings), noise)
                self.draw(axes, noise)
            row[0].set_ylabel(self.metric)
            add_legend(figure)
            note = "Dotted lines lead to the clean rows that score the same. Bars: 95% intervals."
            figure.supxlabel(note, fontsize=8, color=colours.GREY)
            return Drawing.of(figure)

    def draw(self, axes: Axes, noise: str) -> None:
        """Draw the clean learning curve, and a dirty one for each level of this noise."""
        clean = "clean" if self.is_clean else "no added noise"
        _plot(axes, self.clean, label=clean, color=colours.TRUE, marker="o")
        levels = sorted({each.level for each in self.curves})
        for curve in (each for each in self.curves if each.noise == noise):
            number, last = levels.index(curve.level), curve.points[-1]
            label = f"level {curve.level:g}" if noise != AS_GIVEN.name else "labels as given"
            style = {"marker": model_style(number + 1)["marker"], "color": colours.DIRTY}
            _plot(axes, {x.size: x.score for x in curve.points}, label=label, lw=1, **style)
            if last.is_placed:
                worth, score = last.worth.estimate, last.score.mean
                axes.hlines(score, worth, last.size, colours.GREY, ":", linewidth=1)
                axes.annotate(
                    _rounded(worth, round),
                    (worth, score),
                    (-3, 3),
                    textcoords="offset points",
                    ha="right",
                    color=colours.TRUE,
                    size=8,
                    weight="bold",
                )
        axes.set(xscale="log", xlabel="training rows")
        axes.xaxis.set_minor_locator(NullLocator())
        ticks, room = [max(self.clean)], (max(self.clean) / min(self.clean)) ** 0.15
        for size in sorted(self.clean, reverse=True):  # but no label that would touch the last
            ticks += [size] * (ticks[-1] / size > room)
        axes.set_xticks(ticks, [f"{size:,}" for size in ticks])

    @classmethod
    def table(cls, by_dataset: Mapping[str, Sequence[Self]]) -> Table:
        rows = [
            [
                *(variant_name(dataset, "dataset", found.settings), found.model, curve.noise),
                *(f"{curve.level:g}", f"{point.size:,}", with_margin(point.score, 3)),
                point.in_words(list(found.clean)),
            ]
            for dataset, found, curve, point in _every_point(by_dataset)
        ]
        header = ["dataset", "model", "noise", "level", "training rows", "score", "clean rows"]
        return Table(header, rows, names=4)

    @classmethod
    def csv(cls, by_dataset: Mapping[str, Sequence[Self]]) -> pd.DataFrame:
        """A figure is empty where it is beyond the sizes that were run."""
        frame = pd.DataFrame(
            {"dataset": dataset, "model": found.model, "noise": curve.noise, "level": curve.level}
            | {"train_size": x.size, "estimate": np.rint(x.worth.estimate) if x.is_placed else 0}
            | {"low": np.floor(x.worth.low), "high": np.ceil(x.worth.high), "seeds": x.seeds}
            | {**found.settings}
            for dataset, found, curve, x in _every_point(by_dataset)
        )
        figures = frame[["estimate", "low", "high"]].replace([0, math.inf], np.nan)
        return frame.assign(**figures.astype("Int64"))


class WorthLimit(Limit):
    """What a study with several sizes lacks to say what its dirty rows are worth."""

    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        rows, corpus = data.all_rows, data.corpus
        if TRAIN_SIZE not in data.axes:
            return
        noised = is_noised(rows)
        own = "how many clean rows the dataset's own labels are worth"
        if noised.any() and not rows["evaluation"][~noised].isin(_CLEAN).any():
            words = "To learn what a dirty row is worth, run level 0 and the evaluation clean."
        elif corpus.wrong_labels and corpus.lacks_true_labels:
            words = f"Some training rows have no true label, so this study cannot tell {own}."
        elif corpus.wrong_labels and Oracle.kind not in set(rows.get("remedy", ())):
            words = f'To learn {own}, add "remedies: [none, oracle]" to the study.'
        else:
            return
        yield cls(words, Rank.FURTHER)


def _by_model(data: DatasetResults) -> Iterator[tuple[dict[str, Setting], pd.DataFrame]]:
    """Give each trained model's scores on clean text, at each setting of the dataset's other axes.

    All kinds of noise are the same at level 0, where they are named "as given".
    """
    if TRAIN_SIZE not in data.axes or not data.has_honest_scores:
        return
    rows = data.all_rows.dropna(subset="score")
    rows = rows[rows["evaluation"].isin(_CLEAN) & ~rows["model_alone"].isin(data.existing_models)]
    rows = rows.reindex(columns=rows.columns.union(["remedy", *_RATES]))
    rows["noise"] = rows["noise"].where(is_noised(rows), AS_GIVEN.name)
    others = [axis for axis in data.axes if axis.startswith("dataset.") and axis != TRAIN_SIZE]
    for (*values, _), own in rows.groupby([*others, "model_alone"], sort=False):
        own = own[own["evaluation"] == own["evaluation"].min()]
        own = own.drop_duplicates(["model", "noise", "level", "seed", TRAIN_SIZE])
        yield dict(zip(others, values, strict=True)), own


def _dirty_curves(
    rows: pd.DataFrame, clean: pd.DataFrame, has_own_noise: bool, data: DatasetResults
) -> Iterator[DirtyCurve]:
    keys = clean.pivot(index="seed", columns=TRAIN_SIZE, values="score_keys").dropna()
    if len(keys.columns) < 2 or keys.empty:
        return
    sizes = list(keys.columns)
    yardstick = np.array([list(map(data.score_by_text, keys[size])) for size in sizes])
    for (noise, level), curve in rows.groupby(["noise", "level"], sort=False):
        points = []
        for size, at in curve.groupby(TRAIN_SIZE):
            is_shared, own = keys.index.isin(at["seed"]), at.set_index("seed")["score_keys"]
            if is_shared.any() and (score := _score(at)):
                dirty = np.array(list(map(data.score_by_text, own[keys.index[is_shared]])))
                worth = clean_rows_worth(dirty, yardstick[:, is_shared], sizes, data.stopped)
                points.append(Point(int(size), score, worth, len(dirty)))
        if points:
            rates = curve[curve[TRAIN_SIZE] == points[-1].size][list(_RATES)].mean().fillna(0)
            yield DirtyCurve(noise, level, _dirt(noise, level, has_own_noise, *rates), (*points,))


def _score(rows: pd.DataFrame) -> Estimate | None:
    return Averaging.of(rows).score(rows["score"])


def _dirt(noise: str, level: float, has_own_noise: bool, wrong: float, changed: float) -> str:
    share = f"{wrong:.0%}" if wrong >= 0.05 else f"{wrong:.1%}"
    if noise == AS_GIVEN.name:
        return f"their own labels ({share} wrong)"
    if wrong and not changed and not has_own_noise:
        return f"{share} of the labels made wrong by {noise}"
    return "their own labels and " * has_own_noise + f"{noise} at {level:g}"


def _every_point(
    by_dataset: Mapping[str, Sequence[Worth]],
) -> Iterator[tuple[str, Worth, DirtyCurve, Point]]:
    for dataset, own in by_dataset.items():
        yield from ((dataset, x, curve, y) for x in own for curve in x.curves for y in curve.points)


def _plot(axes: Axes, scores: Mapping[int, Estimate], color: str, **style: Any) -> None:
    means, margins = np.array([(each.mean, each.margin) for each in scores.values()], float).T
    axes.plot(list(scores), means, color=color, **style)
    low, high = (np.clip(means + sign * margins, 0, 1) for sign in (-1, 1))
    axes.vlines(list(scores), low, high, color=color, alpha=0.3, linewidth=5, zorder=1.5)


def _rounded(rows: float, how: Any) -> str:
    """Keep two digits, since no more are known."""
    unit = 10 ** max(0, math.floor(math.log10(rows)) - 1)
    return f"{how(rows / unit) * unit:,}"
