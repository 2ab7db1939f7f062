"""Which defence survives which noise. Each is compared with the same model without it.

A defence is a remedy, or a neural model's `loss`, `label_smoothing` or `fresh_noise`.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from textwrap import fill
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sweep.pages import colours
from sweep.pages.table import MISSING, Table, with_margin
from sweep.questions.run.curves import (
    Averaging,
    DatasetResults,
    at_main_setting,
    has_fixed_noise,
    noise_and_level,
    on_test_set,
)
from sweep.questions.run.figures import Drawing, draw_noises, draw_ranking, panels
from sweep.questions.run.findings.base import Finding, Rank
from sweep.questions.run.findings.trust import Limit
from sweep.stats.intervals import CHANCE, Estimate, holm
from sweep.stats.metrics import Metric
from sweep.stats.significance import Spread, gaps_between, p_value
from sweep.store.plans import Cell
from sweep.wording import counted, listed, method_name, signed
from trainables.remedies.fix import Oracle
from trainables.remedies.none import NoRemedy

_TEST_TEXTS = {
    "clean": "on clean test text",
    "original": "on the original test text",
    "noisy": "on test text with the same text noise",
}
_UNDEFENDED = {"model.loss": "ce", "model.label_smoothing": 0, "noise.fresh": False}
_NOTHING = 0.01  # a defence that surely changes the score by less does nothing
_MARKS = {"helps": "* ", "harms": "* ", "nothing": "= ", "unproven": ""}
_MOST_DRAWN = 12  # lines and columns


@dataclass(frozen=True)
class Place:
    """What a model was trained under, and what it was tested on."""

    noise: str | None  # None where no noise is added
    level: float
    test: str  # a key of `_TEST_TEXTS` or, with a `test_level`, a noise
    test_level: float | None

    @property
    def trained(self) -> str:
        return noise_and_level(self.noise, self.level)

    @property
    def tested(self) -> str:
        if self.test_level is None:
            return _TEST_TEXTS[self.test]
        return f"on test text with {self.test_text}"

    @property
    def test_text(self) -> str:
        return self.test if self.test_level is None else f"{self.test} at {self.test_level:g}"


_Scores = dict[Place, pd.DataFrame]  # with a row for each seed
_Name = TypeVar("_Name")


@dataclass(frozen=True)
class RemedyEffect:
    """What a defence does to a model's test score in one place."""

    model: str
    remedy: str
    place: Place
    without: float  # the mean score with no defence, over all its finished seeds
    points: Estimate  # that the defence adds, on the seeds that both have. Negative if it harms
    p_value: float  # before any correction
    spread: Spread
    # These two are corrected for all the effects of one finding.
    is_significant: bool = False
    is_nothing: bool = False

    @property
    def verdict(self) -> str:
        if self.is_significant:
            return "helps" if self.points.mean > 0 else "harms"
        return "nothing" if self.is_nothing else "unproven"

    @property
    def mark(self) -> str:
        return _MARKS[self.verdict]

    def after(self, words: str) -> str:
        return f"{words} ({signed(self.points.mean, plus=True)} points)"


@dataclass(frozen=True)
class RemedyEffects(Finding):
    """What one defence does for a model on one test text, or all do against one test noise."""

    name = "remedies"
    title = "Which defence survives which noise"
    caption = (
        "Points of test {metric} that each defence adds to the same model without it, on the same "
        "seeds and test rows. A * marks a change that is beyond chance, and an = one that is "
        "surely less than a point. One with neither may be real too. The ± is over seeds alone, "
        "while the marks also weigh the test rows, so the two can disagree."
    )

    metric: str
    effects: tuple[RemedyEffect, ...]
    checked_rows: int  # how many true labels the first one's remedy is told

    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        """Those against a test noise come first."""
        families: dict[tuple[str, str, str], list[RemedyEffect]] = defaultdict(list)
        for each in _effects(data):
            remedy = each.remedy if each.place.test_level is None else ""
            families[each.model, remedy, each.place.test].append(each)
        for (_, remedy, _), own in sorted(families.items(), key=lambda pair: bool(pair[0][1])):
            yield cls(data.metric.words, tuple(_judged(own)), data.checked_rows.get(remedy, 0))

    def sentence(self) -> str:
        is_of_one = self.effects[0].place.test_level is None
        return self._on_one_defence() if is_of_one else self._on_a_test_noise()

    def _on_one_defence(self) -> str:
        """Tell the effect with no noise added, and that at the highest level of each noise."""
        first, told = self.effects[0], [*{x.place.noise: x for x in self.effects}.values()]
        checked = f" with {counted(self.checked_rows, 'checked row')}" * bool(self.checked_rows)
        kind = "setting" if "=" in first.remedy.partition(" (")[0] else "remedy"
        return _by_verdict(
            f"The {kind} {first.remedy}{checked}, for {first.model} {first.place.tested}",
            [(each, each.place.trained) for each in told],
            helps=f"it raises {self.metric}",
            harms=f"it lowers {self.metric}",
            nothing="it does nothing, to within a point,",
            unproven="it has no proven effect",
        )

    def _on_a_test_noise(self) -> str:
        """Tell of the highest test level, after the least noise in training."""
        place = min(
            (each.place for each in self.effects),
            key=lambda x: (bool(x.noise), x.level, -(x.test_level or 0)),
        )
        told = sorted((x for x in self.effects if x.place == place), key=lambda x: -x.points.mean)
        return _by_verdict(
            f"For {told[0].model}, trained {place.trained} and tested with {place.test_text}",
            [(each, each.remedy) for each in told],
            helps=f"{self.metric} rises with",
            harms=f"{self.metric} falls with",
            nothing="nothing changes, to within a point, with",
            unproven="no effect is proven for",
        )

    @classmethod
    def table(cls, by_dataset: Mapping[str, Sequence[Self]]) -> Table:
        """Give the points that each defence adds, with a row for each model and place."""
        cells: dict[tuple[str, ...], dict[str, str]] = {}
        every = {name: _in_order(own) for name, own in by_dataset.items()}
        is_clean = all(x.place.test == "clean" for own in every.values() for x in own)
        for dataset, own in every.items():
            for each in own:
                place = each.place
                names = (dataset, each.model, *[place.test_text] * (not is_clean))
                names += (place.noise or "none added", f"{place.level:g}", f"{each.without:.3f}")
                if names not in cells:
                    cells[names] = {x.remedy: MISSING for x in own if x.model == each.model}
                cells[names][each.remedy] = each.mark + with_margin(each.points, 1, plus=True)
        header = ["dataset", "model", *["test text"] * (not is_clean), "noise", "level"]
        return Table.of_cells([*header, "score with none"], cells, names=len(header) - 1)


@dataclass(frozen=True)
class BestRemedy(Finding):
    """The greatest gain of any defence that is beyond chance, among all effects in the study."""

    rank = Rank.ANSWER

    metric: Metric
    effect: RemedyEffect  # the greatest gain that is proven, or else the greatest
    is_proven: bool
    effects: list[RemedyEffect]
    rows: pd.DataFrame  # of that model with each remedy, if their curves show all effects

    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        # The oracle is a yardstick, and no defence that anyone could choose.
        if every := [x for x in _in_order(RemedyEffects.find(data)) if x.remedy != Oracle.kind]:
            corrected = holm([each.p_value for each in every])
            proven = [
                p < CHANCE and x.points.mean > 0 for p, x in zip(corrected, every, strict=True)
            ]
            best = max(
                range(len(every)),
                key=lambda n: (proven[n], every[n].verdict == "helps", every[n].points.mean),
            )
            effect, rows = every[best], data.rows[:0]
            for curves in data.curves:
                is_shown = {x.place.test for x in every} == {curves.scenario}
                if is_shown and method_name(effect.model, effect.remedy) in data.models:
                    rows = curves.rows[curves.rows["model_alone"] == effect.model]
            yield cls(data.metric, effect, proven[best], every, rows.dropna(subset="score"))

    def sentence(self) -> str:
        effect, points = self.effect, signed(self.effect.points.mean)
        score = f"the {self.metric.words} of {effect.model} {_where(effect.place)}"
        if effect.points.mean <= 0:
            return f"No defence raises the test {self.metric.words} of a model."
        if not self.is_proven and effect.verdict == "helps":
            return (
                f"The defence {effect.remedy} seems to help: it adds {points} points to {score}. "
                f"As the best of {len(self.effects)} comparisons, that may still be chance."
            ) + " More seeds may prove it." * self._lacks_seeds(effect)
        if not self.is_proven:
            return (
                f"No defence is proven to help. The greatest gain is that of {effect.remedy}: it "
                f"adds {points} points to {score}, {self._doubt(effect)}."
            )
        said = (
            f"The greatest proven gain is that of {effect.remedy}: it adds {points} points to "
            f"{score}, from {effect.without:.1%}."
        )
        said += " This rests on one seed." * (effect.points.seeds == 1)
        own = (x for x in self.effects if (x.model, x.remedy) == (effect.model, effect.remedy))
        if harms := [each for each in own if each.verdict == "harms"]:
            worst = min(harms, key=lambda each: each.points.mean)
            is_same_text = worst.place.tested == effect.place.tested
            where = worst.place.trained if is_same_text else _where(worst.place)
            said += f" But it harms {worst.after(where)}."
        rivals = (x for x in self.effects if (x.model, x.place) == (effect.model, effect.place))
        if (top := max(rivals, key=lambda x: x.points.mean)).points.mean > effect.points.mean:
            said += f" There, {top.after(f'{top.remedy} adds more')}, {self._doubt(top)}."
        return said

    def _lacks_seeds(self, effect: RemedyEffect) -> bool:
        return effect.spread.lacks_seeds(effect.points.mean / 100, len(self.effects))

    def _doubt(self, effect: RemedyEffect) -> str:
        if self._lacks_seeds(effect):
            return f"but {effect.points.seeds} seeds are too few to prove that"
        return "which may be chance"

    def opening_figure(self) -> Drawing:
        if self.rows["level"].nunique() > 1:
            return draw_noises(self.rows, self.metric.words, first=self.effect.place.noise)
        if len(self.rows):
            scores = self.rows.drop_duplicates(["model", "seed"]).groupby("model")["score"]
            means = {
                name: mean for name, own in scores if (mean := Averaging.of(self.rows).score(own))
            }
            return draw_ranking(means, self.metric.words)
        # Of each test text and training noise, the highest levels are drawn, and the answer's.
        places = {(x.place.test, x.place.noise): x.place for x in self.effects}
        places[self.effect.place.test, self.effect.place.noise] = self.effect.place
        columns = _first_few(places.values(), self.effect.place)
        lines = _first_few(map(_method, self.effects), _method(self.effect))
        shown = [x for x in self.effects if x.place in columns and _method(x) in lines]
        gains = {(_method(x), _heading(x.place)): (x.points.mean, x.verdict) for x in shown}
        return draw_effects(gains, self.metric.words)


class RemedyLimit(Limit):
    """Something that the study cannot tell of its remedies."""

    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        if "remedy" in data.rows and NoRemedy.kind not in set(data.rows["remedy"]):
            yield cls(
                "This study cannot tell whether a remedy helps. To find out, add none to its "
                "remedies.",
                Rank.FURTHER,
            )
        if any(data.checked_rows.values()) and data.corpus.wrong_labels is None:
            yield cls(
                "The dataset has no true_label, so checking a row undoes only the noise that this "
                "study added. These results cannot tell whether checking would mend the file's "
                "own wrong labels."
            )


def draw_effects(gains: Mapping[tuple[str, str], tuple[float, str]], metric: str) -> Drawing:
    """Draw a grid of points and verdicts, by the names of their lines and columns."""
    lines, columns = (list(dict.fromkeys(names)) for names in zip(*gains, strict=True))
    largest = max(5, *(abs(gain) for gain, _ in gains.values()))
    size = (2.2 + 0.95 * len(columns), 0.5 + 0.3 * len(lines))
    with panels(1, 1, size) as (figure, [[axes]]):
        for (line, column), (gain, verdict) in gains.items():
            x, y = columns.index(column), lines.index(line)
            colour, shade = colours.GREY, 0.15 * (verdict == "nothing")
            if verdict in ("helps", "harms"):
                colour = colours.MODELS[0 if gain > 0 else 5]
                shade = 0.25 + 0.55 * abs(gain) / largest
            axes.bar(x, 0.92, 0.96, y - 0.46, color=colour, alpha=shade)
            axes.text(x, y, _MARKS[verdict] + signed(gain, plus=True), ha="center", va="center")
        axes.set_axis_on()
        axes.grid(False)
        axes.spines[:].set_visible(False)
        axes.set_xticks(range(len(columns)), columns, size=8)
        axes.set_yticks(range(len(lines)), lines)
        axes.tick_params(length=0, labeltop=True, labelbottom=False)
        axes.set(xlim=(-0.5, len(columns) - 0.5), ylim=(len(lines) - 0.5, -0.5))
        key = "* is beyond chance, and = is surely less than a point."
        figure.supxlabel(
            f"Points of {metric} that a defence adds.\n{key}", fontsize=8, color=colours.GREY
        )
        return Drawing.of(figure)


def _by_verdict(opening: str, named: Sequence[tuple[RemedyEffect, str]], **words: str) -> str:
    """Give a sentence for each verdict that some of these effects have, in its `words`."""
    said = [f"{opening}:"]
    for verdict, start in words.items():
        if names := [x.after(name) for x, name in named if x.verdict == verdict]:
            start = start[0].upper() + start[1:] if said[1:] else start
            said.append(f"{start} {listed(names, None)}.")
    if any(x.points.seeds == 1 and x.mark for x, _ in named):
        said.append("Some or all of this rests on one seed.")
    return " ".join(said)


def _method(effect: RemedyEffect) -> str:
    return method_name(effect.model, effect.remedy)


def _heading(place: Place) -> str:
    trained = f"{place.noise} at {place.level:g}" if place.noise else "as given"
    return f"test on\n{fill(place.test_text, 16)}\n" + fill(f"train: {trained}", 16)


def _first_few(names: Iterable[_Name], needed: _Name) -> set[_Name]:
    return {*list(dict.fromkeys([needed, *names]))[:_MOST_DRAWN]}


def _where(place: Place) -> str:
    if place.test_level is None:
        return f"{place.tested} {place.trained}"
    return place.tested + f", after training {place.trained}" * bool(place.noise)


def _in_order(findings: Iterable[RemedyEffects]) -> list[RemedyEffect]:
    """Give the effects by model, with those on clean text first."""
    effects = [each for found in findings for each in found.effects]
    models = list(dict.fromkeys(each.model for each in effects))
    return sorted(effects, key=lambda x: (models.index(x.model), x.place.test_level is not None))


def _judged(effects: list[RemedyEffect]) -> Iterator[RemedyEffect]:
    """Judge them together, so that the chance of any false verdict among them is at most 5%."""
    for each, p in zip(effects, holm([each.p_value for each in effects]), strict=True):
        furthest = abs(each.points.mean) / 100 + each.spread.margin(len(effects))
        yield replace(
            each, is_significant=p < CHANCE, is_nothing=p >= CHANCE and furthest < _NOTHING
        )


def _effects(data: DatasetResults) -> Iterator[RemedyEffect]:
    def by_seed(rows: pd.DataFrame) -> dict[int, NDArray[np.float64]]:
        return dict(zip(rows["seed"], map(data.score_by_text, rows["score_keys"]), strict=True))

    # A change must show on the texts that the model cannot have memorised.
    new = data.new_texts() if data.overlap_matters else slice(None)
    averaging = Averaging.of(data.all_rows)
    for model, remedy, defended, plain in _pairs(data) if data.has_honest_scores else ():
        for place in (each for each in plain if each in defended):
            gaps = gaps_between(by_seed(defended[place]), by_seed(plain[place]))
            if len(gaps) and (points := averaging.difference(100 * gaps.mean(1))):
                p = (
                    p_value(gaps[:, new], data.stopped)
                    if gaps[:, new].sum() * gaps.sum() > 0
                    else 1.0
                )
                without, spread = plain[place]["score"].mean(), Spread.of(gaps, data.stopped)
                yield RemedyEffect(model, remedy, place, without, points, p, spread)


def _pairs(data: DatasetResults) -> Iterator[tuple[str, str, _Scores, _Scores]]:
    """Give each model and defence, with the scores that it has with it and without."""
    if "remedy" in data.all_rows:
        for model, rows in data.all_rows.groupby("model_alone", sort=False):
            own = {name: _by_place(x, data) for name, x in rows.groupby("remedy", sort=False)}
            if plain := own.pop(NoRemedy.kind, None):
                yield from ((model, remedy, scores, plain) for remedy, scores in own.items())
    if "cell" not in (rows := data.every_setting.all_rows):
        return
    models = dict(list(rows[rows["model"] == rows["model_alone"]].groupby("model", sort=False)))
    settings = {name: _settings(own["cell"]) for name, own in models.items()}
    for name, (defences, others) in settings.items():
        twins = [x for x, (fewer, same) in settings.items() if same == others and fewer < defences]
        if twin := min(twins, key=lambda each: len(settings[each][0]), default=None):
            added = ", ".join(sorted(defences - settings[twin][0]))
            yield twin, added, _by_place(models[name], data), _by_place(models[twin], data)


def _settings(cells: Iterable[Cell]) -> tuple[set[str], dict[str, object]]:
    """Give a model's defences, as in "loss=gce", and all its other parameters."""
    every = {name: x for cell in cells for name, x in cell.parameters.items()}
    defences = {
        "fresh_noise=true" if name == "noise.fresh" else f"{name.partition('.')[2]}={x}"
        for name, plain in _UNDEFENDED.items()
        if (x := every.pop(name, plain)) != plain
    }
    return defences, {name: x for name, x in every.items() if name.startswith("model.")}


def _by_place(rows: pd.DataFrame, data: DatasetResults) -> _Scores:
    """Give one method's finished test scores. Each counts once, and the levels rise."""
    against = rows.get("test_noise")
    rows = at_main_setting(rows.drop(columns="test_noise", errors="ignore"), data.axes)
    rows = on_test_set(rows.assign(against=against, is_fixed=has_fixed_noise(rows)))
    rows = rows.dropna(subset="score")
    # Of equal scores, that under the cell's own noise has the vaguest name.
    is_own = (rows["evaluation"] == "noisy") & rows["against"].isna()
    found = defaultdict(list)
    for row in pd.concat([rows[~is_own], rows[is_own]]).drop_duplicates("score_keys").itertuples():
        found[_place_of(row, data)].append(row.Index)
    order = list(dict.fromkeys([None, *(each.noise for each in found)]))
    places = sorted(found, key=lambda x: (order.index(x.noise), x.level, x.test_level or 0))
    return {place: rows.loc[found[place]] for place in places}


def _place_of(row: Any, data: DatasetResults) -> Place:
    test, level = row.evaluation, None
    if not pd.isna(row.against):
        test, level = row.against, row.test_level
    elif test == "noisy":
        is_untouched = getattr(row, "test_rate_changed_texts", 1) == 0
        if is_untouched or not (row.test_level or row.is_fixed):
            test = "clean"
        elif row.test_level != row.level:
            test, level = row.noise, row.test_level
    return Place(data.noise_at(row.noise, row.level), row.level, test, level)
