"""Whether accuracy and macro-F1 disagree on the winner, as they may when classes differ in size."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from sweep.questions.run.curves import TRAINED_AND_TESTED, Curves, DatasetResults
from sweep.questions.run.findings.base import Finding, Rank
from sweep.stats.intervals import CHANCE
from sweep.stats.metrics import Metric
from sweep.stats.significance import gaps_between, p_value
from sweep.wording import listed


@dataclass(frozen=True)
class Lead:
    """One metric's winner, with its score and that of the other metric's winner."""

    metric: Metric
    model: str
    score: float
    other: float

    def in_words(self) -> str:
        scores = f"{self.score:.1%} against {self.other:.1%}"
        return f"{self.model} has the higher {self.metric.words} ({scores})"


@dataclass(frozen=True)
class OtherWinner(Finding):
    """The other metric puts another model first, or another setting of one."""

    where: str
    ours: Lead  # by the study's metric
    theirs: Lead
    is_significant: bool  # their lead is

    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        views = [data] if data.every_setting is data else [data, data.every_setting]
        found = [
            each
            for view in views
            if view.rival and not view.overlap_matters
            for ours, theirs in zip(view.curves, view.rival.curves, strict=True)
            for each in cls._between(
                ours, theirs, view.metric, view.rival, len(view.curves) * len(views)
            )
        ]
        yield from sorted(
            found, key=lambda x: (not x.is_significant, x.theirs.other - x.theirs.score)
        )[:1]

    @classmethod
    def _between(
        cls, ours: Curves, theirs: Curves, metric: Metric, rival: DatasetResults, rankings: int
    ) -> Iterator[Self]:
        if len(ours.means) < 2:
            return
        first, second = (next(iter(each.means)) for each in (ours, theirs))
        leads = (
            Lead(metric, first, ours.means[first].mean, ours.means[second].mean),
            Lead(rival.metric, second, theirs.means[second].mean, theirs.means[first].mean),
        )
        if any(each.score < each.other + 1e-9 for each in leads):
            return
        where = "On the test set"
        if noises := [x for x, levels in ours.levels.items() if rival.noise_at(x, levels[-1])]:
            where = TRAINED_AND_TESTED[ours.scenario].format(listed(noises))
            where += ", on average over the levels" * (len(ours.weights) > 1)
        gaps = gaps_between(*(theirs.by_text(x, rival.score_by_text) for x in (second, first)))
        # These scores chose the two models and the ranking, so every pair of every ranking counts.
        tests = rankings * math.comb(len(ours.means), 2)
        is_ahead = len(gaps) > 0 and gaps.mean() > 0
        yield cls(where, *leads, bool(is_ahead and p_value(gaps, rival.stopped) * tests < CHANCE))

    @property
    def rank(self) -> Rank:
        if self.is_significant and self.ours.metric.name == "accuracy":
            return Rank.DOUBT  # accuracy is only the default, and the reader has to choose
        is_large = self.theirs.score - self.theirs.other >= 0.01
        return Rank.FURTHER if self.is_significant or is_large else Rank.DETAIL

    def sentence(self) -> str:
        other = self.theirs.metric
        verdict = "is beyond chance" if self.is_significant else "may be chance"
        return (
            f"The winner depends on the metric. {self.where}, {self.ours.in_words()}, but "
            f"{self.theirs.in_words()}, a gap that {verdict}. To go by {other.words}, set "
            f"metric: {other.name}."
        )
