"""What each kind of noise costs, and which costs most. Only levels that were run are spoken of."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from noise.steps import CHANGED_CHARACTERS
from sweep.pages.table import Table
from sweep.questions.run.curves import (
    CELL,
    SCORED_ON,
    TRAINED_AND_TESTED,
    Curves,
    DatasetResults,
    Scenario,
    has_fixed_noise,
)
from sweep.questions.run.figures import Drawing, draw_curves
from sweep.questions.run.findings.base import Finding, Rank
from sweep.questions.run.findings.ranking import advice, in_points, verdict
from sweep.questions.run.points import points_of
from sweep.stats.equal_rates import Dose, are_equal, nearest_in_rate
from sweep.stats.metrics import Metric
from sweep.stats.significance import Comparison, compare_with_best
from sweep.wording import listed

POINTS = 5
"""The loss, in points, for which the report says where it is reached."""

_MOST_MODELS = 4
# The columns of the results by which kinds are compared, and how a sentence names each.
_LABELS, _TRAINING_TEXT, _TEST_TEXT = _RATES = {
    "rate_wrong_labels": "of labels made wrong",
    f"rate_{CHANGED_CHARACTERS}": "of training characters changed",
    f"test_rate_{CHANGED_CHARACTERS}": "of test characters changed",
}


@dataclass(frozen=True)
class ModelLoss:
    """One model's mean score along one curve."""

    model: str
    start: float | None  # at level 0, if that was run
    end: float  # at the highest level
    reaches: tuple[float, float] | None  # the first level that costs `POINTS`, after the one before
    beats_baseline: bool  # at the highest level

    @classmethod
    def of(cls, model: str, curve: pd.Series, baseline: float) -> Self:
        start, end = curve.get(0.0), curve.iloc[-1]
        spans = pairwise(curve.index) if start is not None else ()
        reaches = next((x for x in spans if round(100 * (start - curve[x[1]]), 9) >= POINTS), None)
        return cls(model, start, end, reaches, round(end - baseline, 9) > 0)

    def in_words(self, unit: str = "") -> str:
        if self.start is None:
            return f"{self.model} scores {self.end:.1%}{unit}"
        if f"{self.start:.1%}" == f"{self.end:.1%}":
            return f"{self.model} scores {self.end:.1%}{unit} as before"
        return f"{self.model} goes from {self.start:.1%} to {self.end:.1%}{unit}"


@dataclass(frozen=True)
class NoiseLoss(Finding):
    """What one kind of noise costs each model, in one scenario."""

    name = "five-points"
    title = f"Where the loss reaches {POINTS} points"
    caption = (
        "The first level that costs so much {metric}, and the level before it. To narrow a span, "
        "run more levels in it. A level means something else to each kind of noise, so this does "
        "not rank the kinds."
    )

    metric: Metric
    scenario: Scenario
    noise: str
    level: float  # the highest
    models: tuple[ModelLoss, ...]  # those with a whole curve. The greatest loss comes first
    plain_models: tuple[str, ...]  # the sentence leaves the others, with a remedy, to the table
    rows: pd.DataFrame  # of these curves, and of any cross-validation of the same cells
    untouched: tuple[str, ...]  # trained elsewhere, so that this noise never reached them
    is_greatest: bool = False  # no other noise or scenario costs the leading model more

    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        every = sorted(cls._every(data), key=lambda x: x.leader.end - (x.leader.start or 0))
        yield from (replace(each, is_greatest=each is every[0]) for each in every)

    @classmethod
    def _every(cls, data: DatasetResults) -> Iterator[Self]:
        in_order = sorted(data.curves, key=lambda x: list(TRAINED_AND_TESTED).index(x.scenario))
        for noise in data.rows["noise"].unique():
            for curves in in_order:
                level = curves.levels.get(noise, [0])[-1]
                if not level or (complete := curves.only(noise=[noise]).complete).empty:
                    continue
                means = complete[noise].groupby("model").mean()
                models = [ModelLoss.of(x, curve, data.baseline) for x, curve in means.iterrows()]
                models.sort(key=lambda each: each.end - (each.start or 0))
                rows = _with_validation(curves.only(noise=[noise]), data)
                plain, untouched = tuple(data.plain_models), data.untouched_in(curves)
                yield cls(
                    data.metric, curves.scenario, noise, level, (*models,), plain, rows, untouched
                )

    @property
    def rank(self) -> Rank:
        return Rank.ANSWER if self.is_greatest else Rank.FURTHER

    @property
    def told(self) -> list[ModelLoss]:
        return [x for x in self.models if x.model in self.plain_models] or list(self.models)

    @property
    def leader(self) -> ModelLoss:
        """The model that scores highest at level 0, which is the one that a reader would use."""
        reached = [each for each in self.told if each.model not in self.untouched] or self.told
        return max(reached, key=lambda each: each.end if each.start is None else each.start)

    @property
    def where(self) -> str:
        return TRAINED_AND_TESTED[self.scenario].format(f"{self.noise} at {self.level:g}")

    def headline(self) -> str:
        leader, rows = self.leader, self.rows.dropna(subset="score")
        said = f"{self.where}, {leader.in_words(f' in {self.metric.words}')}"
        own = rows[(rows["model"] == leader.model) & (rows["level"] == self.level)]
        validated = own.loc[own["evaluation"].str.startswith("dirty"), "score"]
        if len(validated):
            said += f", while cross-validation says {validated.mean():.1%}"
        if (last := max(self.told, key=lambda each: each.end)).end >= leader.end + 0.001:
            said += f". At that level, {last.model} scores {last.end:.1%}"
        return said + "."

    def opening_figure(self) -> Drawing:
        others = sorted(self.told, key=lambda each: (each is not self.leader, -each.end))
        rows = pd.concat(self.rows[self.rows["model"] == x.model] for x in others[:_MOST_MODELS])
        return draw_curves(points_of(rows, "score"), self.metric.name)

    def sentence(self) -> str:
        models = self.told
        said = [f"{self.where}, {listed([each.in_words() for each in models[:_MOST_MODELS]])}."]
        if len(models) > _MOST_MODELS:
            other = "No other model" + " without a remedy" * (len(models) < len(self.models))
            has_start = any(each.start is not None for each in models)
            said.append(f"{other} {'loses more' if has_start else 'scores lower'}.")
        # With no level between 0 and the highest, the two scores above are all that is known.
        if spans := sorted({each.reaches for each in models if each.reaches} - {(0, self.level)}):
            places = [
                f"between levels {low:g} and {high:g} for "
                + listed([each.model for each in models if each.reaches == (low, high)])
                for low, high in spans
            ]
            said.append(f"The loss reaches {POINTS} points somewhere {', and '.join(places)}.")
        if weak := [each.model for each in models if not each.beats_baseline]:
            guess = self.metric.guess
            said.append(f"At {self.level:g}, guessing {guess} does as well as {listed(weak)}.")
        return " ".join(said)

    @classmethod
    def table(cls, by_dataset: Mapping[str, Sequence[Self]]) -> Table:
        """Give the levels between which each model loses `POINTS`, with a column for each noise."""
        cells: dict[tuple[str, ...], dict[str, str]] = {}
        for dataset, losses in by_dataset.items():
            for loss in sorted(losses, key=lambda x: list(SCORED_ON).index(x.scenario)):
                for each in (x for x in loss.models if x.start is not None):
                    span = each.reaches and "between {:g} and {:g}".format(*each.reaches)
                    row = cells.setdefault((dataset, SCORED_ON[loss.scenario], each.model), {})
                    row[loss.noise] = span or "at no level that was run"
        return Table.of_cells(["dataset", "scored on", "model"], cells, names=3)


def _with_validation(curves: Curves, data: DatasetResults) -> pd.DataFrame:
    """Give the curves' rows as one evaluation, and those of cross-validation in the same cells."""
    name = curves.scenario if curves.scenario in ("clean", "original") else "noisy"
    rows = curves.rows.assign(evaluation=name, test_level=np.nan)
    if curves.scenario == "noisy-test":  # whose levels are not those of the training rows
        return rows
    validated = data.rows[data.rows["evaluation"].str.startswith("dirty")].merge(rows[CELL])
    return pd.concat([rows, validated[validated["evaluation"] == validated["evaluation"].min()]])


@dataclass(frozen=True)
class NoiseComparison(Finding):
    """Kinds of noise that change the same thing, at the levels where their rates are nearest.

    Wrong labels and changed characters have no common scale, so the two are never compared.
    """

    scenario: Scenario
    rate: str  # the column of the results that the doses' rates are from
    models: tuple[str, ...]  # whose mean loss is taken
    doses: tuple[Dose, ...]  # one for each kind, with the costliest first. Losses are in points
    comparisons: tuple[Comparison, ...]  # of the first dose with each of the others
    left_out: tuple[str, ...]  # the kinds that have no level with such a rate

    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        for every in data.curves:
            plain = every.only(model=set(data.plain_models) - set(data.untouched_in(every)))
            for rate, noises in _noises_by_rate(plain).items():
                if len(noises) > 1 and (curves := plain.only(noise=noises)).means:
                    yield from cls._compare(curves, rate, data)

    @classmethod
    def _compare(cls, curves: Curves, rate: str, data: DatasetResults) -> Iterator[Self]:
        runs = curves.on_shared_seeds.index
        rows = curves.rows.set_index(["model", "seed"]).loc[runs]
        by_model = rows.groupby(["noise", "level", "model"])[["score", rate]].mean()
        means = by_model.groupby(["noise", "level"]).mean()
        change = (means - means.groupby("noise").transform("first")).round(11)  # since level 0
        every = [
            Dose(noise, level, rise, -100 * gain)
            for (noise, level), gain, rise in change.itertuples()
            if rise > 0
        ]
        doses = {each.noise: each for each in nearest_in_rate(every)}

        def loss_by_document(noise: str) -> dict[int, NDArray[np.float64]]:
            """For each seed, how much each test document adds to the loss."""
            by_seed: dict[int, list[NDArray[np.float64]]] = {}
            for model, seed in runs:
                keys = (curves.score_keys[model, noise, x, seed] for x in (0.0, doses[noise].level))
                by_seed.setdefault(seed, []).append(np.subtract(*map(data.score_by_text, keys)))
            return {seed: np.mean(each, axis=0) for seed, each in by_seed.items()}

        if len(doses) > 1:
            losses = {noise: dose.loss / 100 for noise, dose in doses.items()}
            gaps = compare_with_best(losses, loss_by_document, data.stopped)
            models, left_out = runs.unique("model"), (x for x in curves.levels if x not in doses)
            yield cls(curves.scenario, rate, (*models,), (*doses.values(),), gaps, (*left_out,))

    def sentence(self) -> str:
        kinds = f"kinds of {'label' if self.rate == _LABELS else 'text'} noise"
        rates = "at about the same measured rate" if are_equal(self.doses) else "at unequal rates"
        where = TRAINED_AND_TESTED[self.scenario].format(f"{len(self.doses)} {kinds} {rates}")
        lose = "loses" if len(self.models) == 1 else "lose on average"
        costs = [
            f"{in_points(x.loss)} to {x.noise} at {x.level:g} ({x.rate:.1%} {_RATES[self.rate]})"
            for x in self.doses
        ]
        said = (
            f"{where}, {listed(self.models)} {lose} {listed(costs, most=None)}. {self._verdict()}"
        )
        if self.left_out:
            said += f" No level of {listed(self.left_out)} has such a rate."
        return said

    def _verdict(self) -> str:
        first, *others = self.doses
        if first.loss <= 0:
            return "None of these costs anything."
        unfair = [x.noise for x in others if x.loss < first.loss and not first.costs_more_than(x)]
        if unfair:
            return (
                f"Since {first.noise} also changed more than {listed(unfair)}, these levels do not "
                "tell which kind costs most at an equal rate."
            )
        if doubtful := [each for each in self.comparisons if not each.is_significant]:
            named = listed([each.other for each in doubtful])
            return f"Any gap between {first.noise} and {named} may be chance.{advice(*doubtful)}"
        return f"Of these, {first.noise} costs most, and the gap {verdict(*self.comparisons)}."


def _noises_by_rate(curves: Curves) -> dict[str, list[str]]:
    """Sort the kinds by the one rate that tells all that they did to this scenario's scores.

    A kind has no such rate if it changed both labels and texts, if it has noise even at level 0,
    or if its rates are not known.
    """
    found: dict[str, list[str]] = {}
    mixed = set(curves.rows.loc[has_fixed_noise(curves.rows), "noise"])
    for noise in (each for each in curves.noises_with_a_start if each not in mixed):
        rows = curves.only(noise=[noise]).rows.reindex(
            columns=["level", *_RATES, "rate_changed_texts"]
        )
        rates = rows.groupby("level").mean()
        is_known, is_still = rates.notna().all(), (rates - rates.iloc[0]).abs().lt(1e-9).all()
        fits: dict[Scenario, dict[str, bool]] = {
            "noisy-test": {_TEST_TEXT: True},
            "noisy": {_TEST_TEXT: is_still[_LABELS]},
            "highest-test": {},  # each kind has its own noise on both sides, at unrelated rates
        }
        in_training = {_LABELS: is_still["rate_changed_texts"], _TRAINING_TEXT: is_still[_LABELS]}
        for rate, tells_all in fits.get(curves.scenario, in_training).items():
            if tells_all and is_known[rate] and not is_still[rate]:
                found.setdefault(rate, []).append(noise)
    return found
