"""Where a study's intervals are wider than its seeds alone would make them, or than was asked."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import pandas as pd

from sweep.questions.run.curves import Averaging, DatasetResults, noise_and_level
from sweep.questions.run.findings.base import Finding, Rank
from sweep.questions.run.findings.trust import Limit
from sweep.stats.intervals import t_margin
from sweep.wording import counted, variant_name

_POINT = ["level", "evaluation", "test_level", "test_noise"]


@dataclass(frozen=True)
class StoppedShort(Finding):
    """Some curves reached `most` seeds before their intervals were within `until` points."""

    rank = Rank.DOUBT

    curves: int
    of: int
    where: str  # the widest interval is
    margin: float  # of that one, in points
    until: float
    most: int

    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        if not data.stopped:
            return
        rows = data.every_setting.all_rows.dropna(subset="until")
        settings = [axis for axis in data.axes if axis.startswith("dataset.")]
        curve = ["model", "noise", *settings]
        place = [*curve, *(each for each in _POINT if each in rows), "until", "most"]
        points = rows.groupby(place, dropna=False)["score"].agg(["std", "count"]).reset_index()
        points["margin"] = [
            t_margin(100 * spread, seeds, stopped=True) if seeds > 1 else 0
            for spread, seeds in zip(points["std"], points["count"], strict=True)
        ]
        if len(short := points.query("count >= most and margin > until")):
            worst = short.loc[short["margin"].idxmax()]
            noise = data.noise_at(worst["noise"], worst["level"])
            model = variant_name(worst["model"], "dataset", dict(worst[settings]))
            where = f"{model} {noise_and_level(noise, worst['level'])}{_scored_by(worst)}"
            curves, of = (len(each.drop_duplicates(curve)) for each in (short, points))
            yield cls(curves, of, where, worst["margin"], worst["until"], int(worst["most"]))

    def sentence(self) -> str:
        return (
            f"The limit of {self.most} seeds stopped {self.curves:,} of "
            f"{counted(self.of, 'curve')} short of ± {self.until:g} points. The widest interval "
            f"over seeds is ± {self.margin:.2f}, for {self.where}. To narrow it, raise most."
        )


def _scored_by(point: pd.Series) -> str:
    """Name the score, unless it is that on clean test text."""
    if point["evaluation"] == "noisy":
        noise = point["noise"] if pd.isna(point.get("test_noise")) else point["test_noise"]
        return f", tested with {noise} at {point['test_level']:g}"
    return f", scored by {point['evaluation']}" * (point["evaluation"] != "clean")


class OneSample(Limit):
    """With `limit`, all seeds share one sample of the rows."""

    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        if Averaging.of(data.all_rows).sampled_rows:
            yield cls(
                "All seeds share the rows that limit took. So a score's ± also allows for another "
                "sample, which more seeds do not narrow, and a difference has no ±. To draw the "
                "training rows again for each seed, use train_size."
            )
