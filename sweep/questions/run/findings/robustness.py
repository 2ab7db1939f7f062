"""Who scores highest and who loses least, for every pair of models."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from sweep.pages.table import Table
from sweep.questions.run.curves import (
    SCORED_ON,
    TRAINED_AND_TESTED,
    Curves,
    DatasetResults,
    Scenario,
)
from sweep.questions.run.findings.base import Finding
from sweep.questions.run.findings.ranking import advice, in_points, verdict
from sweep.stats.intervals import Interval
from sweep.stats.significance import Comparison
from sweep.wording import listed, signed
from trainables.remedies.fix import Oracle

_MOST_PAIRS = 45  # of ten models. With more, the table keeps to the pairs of the first model


@dataclass(frozen=True)
class Robustness(Finding):
    """Every pair of models at the highest level of one noise, or in a ranking.

    Losing little is easy for a model that starts low. So one model is more robust than another
    only if it both loses less and ends higher.
    """

    name = "comparisons"
    title = "Who scores highest, and who loses least"
    caption = (
        "Points of {metric} of the model minus those of the other, with a 95% interval over seeds "
        "and test rows. The drop is the loss since level 0, so the model loses less where that "
        "figure is negative. Each p is corrected for all pairs at that place. comparisons.csv "
        "has every pair."
    )

    scenario: Scenario
    noise: str | None  # None for the ranking, which is of the mean over all noises and levels
    level: float | None
    on_score: tuple[Comparison, ...]  # the first of each pair scores higher
    on_drop: tuple[Comparison, ...] = ()  # the first of each pair loses less
    told: pd.DataFrame | None = None  # `start` and `end` of the models that the sentence is about
    baseline: float = 0

    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        for every in data.curves if len(data.models) > 1 else ():
            reached = set(data.models) - set(data.untouched_in(every))
            for noise in every.noises_with_a_start:
                curves = every.only(noise=[noise], model=reached)
                if len(curves.means) > 1:
                    yield cls._under(noise, curves, data)
        for scenario, pairs in data.ranked_pairs.items():
            if pairs:
                yield cls(scenario, None, None, pairs)

    @classmethod
    def _under(cls, noise: str, curves: Curves, data: DatasetResults) -> Self:
        level = curves.levels[noise][-1]
        start, end = (noise, 0.0), (noise, level)
        means = curves.on_shared_seeds.groupby("model").mean()
        told = pd.DataFrame({"start": means[start], "end": means[end]})
        if "remedy" in curves.rows:  # nobody can choose the oracle
            told = told[~told.index.isin(curves.only(remedy=[Oracle.kind]).rows["model"])]
        return cls(
            scenario=curves.scenario,
            noise=noise,
            level=level,
            on_score=data.compare(curves, pd.Series({end: 1.0})),
            on_drop=data.compare(curves, pd.Series({end: 1.0, start: -1.0})),
            told=None if data.overlap_matters or len(told) < 2 else told,
            baseline=data.baseline,
        )

    @property
    def more_robust(self) -> list[Comparison]:
        """The pairs whose first model is shown to lose less, to end higher and to beat guessing."""
        higher = {(x.first, x.other) for x in self.on_score if x.is_significant}
        return [
            x
            for x in self._told_pairs
            if x.is_significant and (x.first, x.other) in higher and self._beats_guessing(x.first)
        ]

    @property
    def _told_pairs(self) -> list[Comparison]:
        models = set(() if self.told is None else self.told.index)
        return [x for x in self.on_drop if {x.first, x.other} <= models]

    def _scores(self, model: str) -> tuple[float, float]:
        assert self.told is not None
        return float(self.told.at[model, "start"]), float(self.told.at[model, "end"])

    def _beats_guessing(self, model: str) -> bool:
        return round(self._scores(model)[1] - self.baseline, 9) > 0

    def sentence(self) -> str:
        if not (pairs := self._told_pairs):
            return ""
        noise = f"{self.noise} at {self.level:g}"
        where = TRAINED_AND_TESTED[self.scenario].format("it")
        if proven := self.more_robust:
            best = max((x.first for x in proven), key=lambda model: self._scores(model)[1])
            own = [each for each in proven if each.first == best]
            return (
                f"{best} is more robust than {listed([x.other for x in own])} to {noise}: it loses "
                f"less and scores higher. {where}, {self._losses(own[0])} {verdict(*own)}."
            )
        # The two that score highest are those between which a reader would choose.
        models = {model for x in pairs for model in (x.first, x.other)}
        two = set(sorted(sorted(models), key=lambda model: -self._scores(model)[1])[:2])
        pair = next(x for x in pairs if {x.first, x.other} == two)
        said = f"No model is shown to be more robust than another to {noise}. {where}, "
        said += f"{self._losses(pair)} {verdict(pair)}"
        if not pair.is_significant:
            return f"{said}.{advice(pair)}"
        if not self._beats_guessing(pair.first):
            return f"{said}, but {pair.first} ends no better than guessing."
        less = "had less to lose and " * (self._scores(pair.first) < self._scores(pair.other))
        return f"{said}, but {pair.first} {less}is not shown to end higher."

    def _losses(self, pair: Comparison) -> str:
        scores = map(self._scores, (pair.first, pair.other))
        first, other = (f"{in_points(100 * (start - end))}, to {end:.1%}" for start, end in scores)
        return (
            f"{pair.first} loses {first}, and {pair.other} loses {other}. "
            f"The gap of {in_points(pair.points)}"
        )

    def _rows(self) -> Iterator[tuple[Comparison, dict[str, tuple[Interval, Comparison]]]]:
        """Give each pair with the first's score and drop, minus those of the other."""
        drops = {frozenset((x.first, x.other)): x for x in self.on_drop}
        for pair in self.on_score:
            if pair.gap:
                gaps = {"score": (pair.gap, pair)}
                if (drop := drops.get(frozenset((pair.first, pair.other)))) and (x := drop.gap):
                    is_turned = drop.first == pair.first
                    gaps["drop"] = Interval(-x.estimate, -x.high, -x.low) if is_turned else x, drop
                yield pair, gaps

    @classmethod
    def table(cls, by_dataset: Mapping[str, Sequence[Self]]) -> Table:
        cells: dict[tuple[str, ...], dict[str, str]] = {}
        for dataset, found in ((name, x) for name, own in by_dataset.items() for x in own):
            noise = f"{found.noise} at {found.level:g}" if found.noise else "all, on average"
            for pair, gaps in found._rows():
                if len(found.on_score) <= _MOST_PAIRS or pair.first == found.on_score[0].first:
                    place = (dataset, SCORED_ON[found.scenario], noise, pair.first, pair.other)
                    for on, (gap, test) in gaps.items():
                        ends = (signed(100 * x) for x in (gap.estimate, gap.low, gap.high))
                        p = f"{test.p_value:.3f}" if test.p_value >= 0.001 else "< 0.001"
                        row = cells.setdefault(place, {})
                        row[f"gap in {on}, points"] = "{} ({} to {})".format(*ends)
                        row[f"p of {on}"] = p
        return Table.of_cells(["dataset", "scored on", "noise", "model", "other"], cells, names=5)

    @classmethod
    def csv(cls, by_dataset: Mapping[str, Sequence[Self]]) -> pd.DataFrame | None:
        rows: list[dict[str, Any]] = [
            {"dataset": dataset, "scored_on": found.scenario, "noise": found.noise}
            | {"level": found.level, "model": pair.first, "other": pair.other, "on": on}
            | {"difference": gap.estimate, "low": gap.low, "high": gap.high}
            | {"p_value": test.p_value, "seeds": test.seeds}
            | {"more_seeds": test.need and test.need.seeds}
            for dataset, own in by_dataset.items()
            for found in own
            for pair, gaps in found._rows()
            for on, (gap, test) in gaps.items()
        ]
        return pd.DataFrame(rows).astype({"more_seeds": "Int64"}) if rows else None
