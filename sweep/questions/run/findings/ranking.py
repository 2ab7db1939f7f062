"""Which model scores highest, whether its lead is more than chance, and what guessing scores."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from sweep.pages.table import Table, with_margin
from sweep.questions.run.curves import (
    SCORED_ON,
    TRAINED_AND_TESTED,
    DatasetResults,
    Scenario,
    on_test_set,
)
from sweep.questions.run.figures import Drawing, draw_ranking
from sweep.questions.run.findings.base import Finding, Rank
from sweep.stats.intervals import Estimate
from sweep.stats.metrics import Metric
from sweep.stats.significance import Comparison
from sweep.wording import counted, listed, shortened, signed


@dataclass(frozen=True)
class Ranking(Finding):
    """The models in one scenario, by their mean score over the levels that were run."""

    name = "ranking"
    title = "Ranking"
    caption = (
        "A mean is over the levels that were run, and each kind of noise counts the same. Models "
        "are compared on the seeds that they all share. The seconds are the median of a fit."
    )

    metric: str
    scenario: Scenario
    noises: tuple[str, ...]  # the kinds that have a level above 0
    is_average: bool  # of several levels or kinds
    means: dict[str, Estimate]  # by model, with the highest first
    seconds: dict[str, float]  # by model. A median, since a first fit may compile its kernels
    baseline: float
    comparisons: tuple[Comparison, ...]  # of the first model with each of the others
    left_out: tuple[str, ...]  # the models that lack some of these scores
    leaves_out_seeds: bool  # some models have seeds that others lack, and those are not used
    may_be_memorised: bool  # many test texts are training texts, so no lead proves anything
    is_tuned: bool  # some model stands for the setting that cross-validation chose
    is_news: bool  # it is the first ranking, or another model leads it
    is_alone: bool  # no curve has a loss to tell, in any scenario

    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        ranked = [curves for curves in data.curves if curves.means]
        leaders = [next(iter(curves.means)) for curves in ranked]
        for curves, leader in zip(ranked, leaders, strict=True):
            settings = {
                (data.noise_at(noise, level), level) for noise, level in curves.weights.index
            }
            yield cls(
                metric=data.metric.words,
                scenario=curves.scenario,
                noises=tuple(x for x, own in curves.levels.items() if data.noise_at(x, own[-1])),
                is_average=len(settings) > 1,
                means=curves.means,
                seconds=curves.rows.groupby("model")["seconds"].median().to_dict(),
                baseline=data.baseline,
                comparisons=data.ranked_pairs[curves.scenario][: len(curves.means) - 1],
                left_out=tuple(model for model in data.models if model not in curves.means),
                leaves_out_seeds=len(curves.on_shared_seeds) < len(curves.complete),
                may_be_memorised=data.overlap_matters,
                is_tuned=any(model in data.tuned for model in curves.means),
                is_news=curves is ranked[0] or leader != leaders[0],
                is_alone=not any(each.noises_with_a_start for each in ranked),
            )

    @property
    def rank(self) -> Rank:
        if self.is_alone and not self.is_average:
            return Rank.ANSWER
        return Rank.FURTHER if self.comparisons else Rank.DETAIL

    @property
    def best(self) -> str:
        return next(iter(self.means))

    @property
    def where(self) -> str:
        if self.noises:
            return TRAINED_AND_TESTED[self.scenario].format(listed(self.noises))
        return "On the original test set" if self.scenario == "original" else "On the test set"

    def opening_figure(self) -> Drawing | None:
        return draw_ranking(self.means, self.metric) if self.comparisons else None

    def sentence(self) -> str:
        best, where = self.best, self.where
        score = f"{self.means[best].mean:.1%}"
        score += " on average over the levels that were run" * self.is_average
        if tied := [each.other for each in self.comparisons if not each.points]:
            said = f"{where}, {listed([best, *tied])} tie for the highest {self.metric}: {score}."
        elif self.comparisons:
            said = f"{where}, {best} has the highest {self.metric}: {score}. {self._lead()}"
        else:
            said = f"{where}, the {self.metric} of {best} is {score}."
        if self.is_tuned:
            said += " A model with a grid has the setting that cross-validation chose."
        if self.leaves_out_seeds:
            said += " These scores are on the seeds that the models share."
        if self.left_out:
            said += f" This leaves out {listed(self.left_out)}, for lack of some of these scores."
        return said if self.is_news else ""

    def _lead(self) -> str:
        if doubtful := [each for each in self.comparisons if not each.is_significant]:
            named = listed([f"{each.other} ({in_points(each.points)})" for each in doubtful])
            return f"Its lead over {named} may be chance.{advice(*doubtful)}"
        nearest = self.comparisons[0]
        lead = f"Its lead of {in_points(nearest.points)} over {nearest.other}"
        if self.may_be_memorised:
            return f"{lead} may come from the test texts that it was trained on."
        return f"{lead} {verdict(*self.comparisons)}."

    @classmethod
    def table(cls, by_dataset: Mapping[str, Sequence[Self]]) -> Table:
        rows = [
            [
                *(dataset, SCORED_ON[found.scenario], model, with_margin(mean, 3)),
                *(f"{found.baseline:.3f}", str(mean.seeds), f"{found.seconds[model]:,.1f}"),
            ]
            for dataset, rankings in by_dataset.items()
            for found in rankings
            for model, mean in found.means.items()
        ]
        every = [each for rankings in by_dataset.values() for each in rankings]
        score = "mean " * any(x.is_average for x in every) + (every[0].metric if every else "")
        header = ["dataset", "scored on", "model", score, "baseline", "seeds", "seconds a fit"]
        return Table(header, rows, names=3)


@dataclass(frozen=True)
class Baseline(Finding):
    """The score of always guessing one class."""

    metric: Metric
    guess: str  # the class
    score: float
    not_beaten_by: tuple[str, ...]  # the models that do no better with no noise added
    documents: int
    texts: int  # the different ones among those
    sampling_error: float  # of a score of 0.5, where it is widest

    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        names = on_test_set(data.rows)["guessed_class"].dropna()
        if len(names) and data.has_honest_scores:
            means = data.without_noise.groupby("model", sort=False)["score"].mean()
            weak = tuple(means.index[(means - data.baseline).round(9) <= 0])
            documents, texts = len(data.copies), len(np.unique(data.copies))
            error = data.sampling_error(0.5)
            yield cls(data.metric, names.iloc[0], data.baseline, weak, documents, texts, error)

    @property
    def rank(self) -> Rank:
        return Rank.FURTHER if self.not_beaten_by else Rank.CHECK

    def sentence(self) -> str:
        weak = ""
        if self.not_beaten_by:
            weak = f" That is as good as {listed(self.not_beaten_by)} with no noise added."
        rows = counted(self.documents, "test row")
        if self.texts < self.documents:
            rows += f" that hold only {counted(self.texts, 'different text')}"
        return (
            f'Always guessing {self.metric.guess} of the test set, "{shortened(self.guess, 60)}", '
            f"scores {self.score:.1%}.{weak} With {rows}, a test score has a sampling error of "
            f"up to {100 * self.sampling_error:.1f} points."
        )


def verdict(*comparisons: Comparison) -> str:
    """End a sentence on one gap or several with whether they are chance."""
    if not all(each.is_significant for each in comparisons):
        return "may be chance"
    if all(each.seeds > 1 for each in comparisons):
        return "is beyond the chance of seeds and test rows"
    return "is beyond the chance of test rows, on one seed"


def advice(nearest: Comparison, *others: Comparison) -> str:
    """Say what it would take to decide the smallest of some gaps that may be chance."""
    if not (need := nearest.need):
        return ""
    gap = f"the gap to {nearest.other}" if others else "the gap"
    if need.seeds:
        more = counted(need.seeds, "more seed")
        return f" If {gap} is as large as it looks, about {more} would show it."
    if need.may_grow:
        return f" To show {gap} would take more test rows, unless more seeds find it larger."
    return f" No number of seeds would show {gap}: the test set is too small."


def in_points(points: float) -> str:
    return "under 0.1 points" if 0 < points < 0.05 else f"{signed(points)} points"
