"""Which remedy survives which noise: each is compared with the same model without a remedy."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sweep.pages.table import MISSING, Table, with_margin
from sweep.questions.run.curves import DatasetResults, Scenario, has_fixed_noise, noise_and_level
from sweep.questions.run.figures import Drawing, draw_noises, draw_ranking
from sweep.questions.run.findings.base import Finding, Rank
from sweep.questions.run.findings.trust import Limit
from sweep.stats.intervals import Estimate, holm
from sweep.stats.metrics import Metric
from sweep.stats.significance import ScoreByText, p_value
from sweep.wording import counted, listed, signed
from trainables.remedies.none import NoRemedy

# A model's remedies are judged in the first of these in which it has scores.
_SCENARIOS: dict[Scenario, str] = {
    "clean": "on clean test text",
    "original": "on the original test text",
    "noisy": "on test text with the same text noise",
    "highest-test": "at the highest test level",
}

_Setting = tuple[str | None, float]  # a noise and its level. All kinds share (None, 0.0)


@dataclass(frozen=True)
class RemedyEffect:
    """What a remedy does to the test score at one level of one noise."""

    noise: str | None  # None at level 0, where no noise is added
    level: float
    without: float  # the mean score with no remedy, over all its finished seeds
    points: Estimate  # that the remedy adds, on the seeds that both have. Negative if it harms
    is_significant: bool  # among the effects of this remedy on this model
    p_value: float  # before any correction

    def in_words(self) -> str:
        points = signed(self.points.mean, plus=True)
        return f"{noise_and_level(self.noise, self.level)} ({points} points)"


@dataclass(frozen=True)
class RemedyEffects(Finding):
    """What one remedy does for one model, wherever both it and `none` have a score."""

    name = "remedies"
    title = "Which remedy survives which noise"
    caption = (
        "Points of test {metric} that each remedy adds to the same model with none, on the same "
        "seeds and test rows. A * marks a change that is beyond chance. One without it may be real "
        "too. The ± is over seeds alone, while the * also weighs the test rows, so the two can "
        "disagree."
    )

    metric: str
    model: str
    remedy: str
    checked_rows: int  # how many true labels the remedy is told
    scenario: Scenario
    effects: tuple[RemedyEffect, ...]  # the levels of each noise rise
    may_be_memorised: bool  # many test texts are training texts, so no effect proves anything

    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        if NoRemedy.kind not in (remedies := list(dict.fromkeys(data.rows.get("remedy", ())))):
            return
        remedies.remove(NoRemedy.kind)
        for model in data.rows["model_alone"].unique():
            scenario, rows = _finished_scores(data, model)
            for remedy in remedies:
                if effects := _effects(rows, remedy, data):
                    words, checked = data.metric.words, data.checked_rows.get(remedy, 0)
                    yield cls(
                        words, model, remedy, checked, scenario, effects, data.overlap_matters
                    )

    def sentence(self) -> str:
        """Tell the effect with no noise added, and that at the highest level of each noise."""
        told = {each.noise: each for each in self.effects}.values()
        clear = [each for each in told if each.is_significant]
        checked = f" with {counted(self.checked_rows, 'checked row')}" * bool(self.checked_rows)
        said = [f"The remedy {self.remedy}{checked}, for {self.model} {_SCENARIOS[self.scenario]}:"]
        groups = {
            f"raises {self.metric}": [each for each in clear if each.points.mean > 0],
            f"lowers {self.metric}": [each for each in clear if each.points.mean < 0],
            "has no proven effect": [each for each in told if not each.is_significant],
        }
        for verdict, group in groups.items():
            if group:
                places = listed([each.in_words() for each in group], most=None)
                said.append(f"{'It' if said[1:] else 'it'} {verdict} {places}.")
        if self.may_be_memorised:
            said.append("Any change may come from the test texts that are also training texts.")
        if any(each.points.seeds == 1 for each in clear):
            said.append("Some or all of this rests on one seed.")
        return " ".join(said)

    @classmethod
    def table(cls, by_dataset: Mapping[str, Sequence[Self]]) -> Table:
        """Give the points that each remedy adds, with a row for each model, noise and level."""
        cells: dict[tuple[str, ...], dict[str, str]] = {}
        for dataset, found in ((name, x) for name, own in by_dataset.items() for x in own):
            for each in found.effects:
                noise = each.noise or "none added"
                place = (dataset, found.model, noise, f"{each.level:g}", f"{each.without:.3f}")
                points = with_margin(each.points, 1, plus=True)
                cells.setdefault(place, {})[found.remedy] = "* " * each.is_significant + points
        header = ["dataset", "model", "noise", "level", "score with none"]
        return Table.of_cells(header, cells, names=3, empty=MISSING)


@dataclass(frozen=True)
class BestRemedy(Finding):
    """The greatest gain of any remedy that is beyond chance, among all effects in the study."""

    rank = Rank.ANSWER

    metric: Metric
    remedy: RemedyEffects
    effect: RemedyEffect  # the greatest gain that is proven, or else the greatest
    is_proven: bool
    rows: pd.DataFrame  # of that model, with and without each remedy

    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        if every := [(found, x) for found in RemedyEffects.find(data) for x in found.effects]:
            corrected = holm([effect.p_value for _, effect in every])
            proven = [
                p < 0.05 and x.points.mean > 0 for p, (_, x) in zip(corrected, every, strict=True)
            ]
            best = max(range(len(every)), key=lambda n: (proven[n], every[n][1].points.mean))
            found, effect = every[best]
            rows = next(each.rows for each in data.curves if each.scenario == found.scenario)
            yield cls(
                data.metric, found, effect, proven[best], rows[rows["model_alone"] == found.model]
            )

    def sentence(self) -> str:
        found, effect = self.remedy, self.effect
        where = f"{_SCENARIOS[found.scenario]} {noise_and_level(effect.noise, effect.level)}"
        score, points = f"the {found.metric} of {found.model}", signed(effect.points.mean)
        if effect.points.mean <= 0:
            return f"No remedy raises the {found.metric} of a model {_SCENARIOS[found.scenario]}."
        if not self.is_proven:
            return (
                f"No remedy is proven to help. At most, {found.remedy} adds {points} points to "
                f"{score} {where}, which may be chance."
            )
        said = (
            f"The greatest proven gain is that of {found.remedy}: it adds {points} points to "
            f"{score} {where}, from {effect.without:.1%}."
        )
        if harms := [x for x in found.effects if x.is_significant and x.points.mean < 0]:
            said += f" But it harms {min(harms, key=lambda x: x.points.mean).in_words()}."
        return said

    def opening_figure(self) -> Drawing:
        if self.rows["level"].nunique() > 1:
            return draw_noises(self.rows, self.metric.words, first=self.effect.noise)
        means = {
            name: Estimate.of(own)
            for name, own in self.rows.drop_duplicates(["model", "seed"]).groupby("model")["score"]
        }
        return draw_ranking({name: x for name, x in means.items() if x}, self.metric.words)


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


def _finished_scores(data: DatasetResults, model: str) -> tuple[Scenario, pd.DataFrame]:
    every = {curves.scenario: curves.rows.dropna(subset="score") for curves in data.curves}
    for scenario in (each for each in _SCENARIOS if each in every):
        if len(rows := every[scenario][every[scenario]["model_alone"] == model]):
            return scenario, rows
    return "clean", data.rows[:0]


def _effects(rows: pd.DataFrame, remedy: str, data: DatasetResults) -> tuple[RemedyEffect, ...]:
    """Holm's correction counts every noise and level at which this remedy is tested."""
    without, repaired = _by_setting(rows, NoRemedy.kind), _by_setting(rows, remedy)
    differences = {
        setting: found
        for setting, own in without.items()
        if setting in repaired
        and len(found := _differences(repaired[setting], own, data.score_by_text))
    }
    p_values = [1.0 if data.overlap_matters else p_value(each) for each in differences.values()]
    return tuple(
        RemedyEffect(
            *setting,
            without=without[setting]["score"].mean(),
            points=points,
            is_significant=corrected < 0.05,
            p_value=p,
        )
        for (setting, found), p, corrected in zip(
            differences.items(), p_values, holm(p_values), strict=True
        )
        if (points := Estimate.of(100 * found.mean(1)))
    )


def _by_setting(rows: pd.DataFrame, remedy: str) -> dict[_Setting, pd.DataFrame]:
    """Give one remedy's rows at each setting, indexed by seed. Level 0 comes first."""
    own = rows[rows["remedy"] == remedy]
    is_noised = (own["level"] > 0) | has_fixed_noise(own)
    start = own[~is_noised].drop_duplicates("seed").set_index("seed")
    found: dict[_Setting, pd.DataFrame] = {(None, 0.0): start}
    for noise, curve in own[is_noised].groupby("noise", sort=False):
        found |= {(noise, level): each.set_index("seed") for level, each in curve.groupby("level")}
    return found


def _differences(
    repaired: pd.DataFrame, without: pd.DataFrame, score_by_text: ScoreByText
) -> NDArray[np.float64]:
    """Give a row for each shared seed: what each test text gains or, if negative, loses."""
    keys = pd.concat([repaired["score_keys"], without["score_keys"]], axis=1, join="inner")
    return np.array([score_by_text(new) - score_by_text(old) for new, old in keys.to_numpy()])
