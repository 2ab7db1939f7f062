"""Which remedy survives which noise: each is compared with the same model without a remedy."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sweep.questions.run.curves import Scenario
from sweep.questions.run.dataset import DatasetResults
from sweep.stats.intervals import Estimate
from sweep.stats.significance import RightByText, are_significant
from trainables.remedies.none import NoRemedy

# A model's remedies are judged in the first of these in which it has scores.
_SCENARIOS: tuple[Scenario, ...] = ("clean", "original", "noisy", "highest-test")

_Setting = tuple[str | None, float]  # a noise and its level. All kinds share (None, 0.0)


@dataclass(frozen=True)
class RemedyEffect:
    """What a remedy does to test accuracy at one level of one noise."""

    noise: str | None  # None at level 0, where no noise is added
    level: float
    without: float  # the mean accuracy with no remedy, over all its finished seeds
    points: Estimate  # that the remedy adds, on the seeds that both have. Negative if it harms
    is_significant: bool


@dataclass(frozen=True)
class RemedyEffects:
    """What one remedy does for one model, wherever both it and `none` have a score."""

    model: str
    remedy: str
    checked_rows: int  # how many true labels the remedy is told
    scenario: Scenario
    effects: tuple[RemedyEffect, ...]  # the levels of each noise rise
    may_be_memorised: bool  # many test texts are training texts, so no effect proves anything

    @property
    def at_highest_levels(self) -> list[RemedyEffect]:
        """The effect with no noise added, and that at the highest level of each noise."""
        return list({each.noise: each for each in self.effects}.values())


@dataclass(frozen=True)
class NothingToCompareWith:
    """The study has remedies, but `none` is not among them."""


@dataclass(frozen=True)
class CheckerKnowsOnlyAddedNoise:
    """A remedy has rows checked, but the given labels are all the truth that the dataset has."""


def limit_of_checker(data: DatasetResults) -> Iterator[CheckerKnowsOnlyAddedNoise]:
    """Give a caveat if checking a row cannot reveal that its label was wrong in the file."""
    if any(data.checked_rows.values()) and data.corpus.wrong_labels is None:
        yield CheckerKnowsOnlyAddedNoise()


def remedy_effects(data: DatasetResults) -> Iterator[RemedyEffects | NothingToCompareWith]:
    """Give the effects of each remedy for each model, in the study's order."""
    if "remedy" not in data.rows:
        return
    remedies = list(data.rows["remedy"].unique())
    if NoRemedy.kind not in remedies:
        yield NothingToCompareWith()
        return
    remedies.remove(NoRemedy.kind)
    for model in data.rows["model_alone"].unique():
        scenario, rows = _finished_scores(data, model)
        for remedy in remedies:
            if effects := _effects(rows, remedy, data):
                checked_rows, in_doubt = data.checked_rows.get(remedy, 0), data.overlap_matters
                yield RemedyEffects(model, remedy, checked_rows, scenario, effects, in_doubt)


def _finished_scores(data: DatasetResults, model: str) -> tuple[Scenario, pd.DataFrame]:
    every = {curves.scenario: curves.rows.dropna(subset="accuracy") for curves in data.curves}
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
        and len(found := _differences(repaired[setting], own, data.right_by_text))
    }
    verdicts = are_significant(list(differences.values()))
    return tuple(
        RemedyEffect(
            *setting,
            without=without[setting]["accuracy"].mean(),
            points=points,
            is_significant=is_significant and not data.overlap_matters,
        )
        for (setting, found), is_significant in zip(differences.items(), verdicts, strict=True)
        if (points := Estimate.of(100 * found.mean(1)))
    )


def _by_setting(rows: pd.DataFrame, remedy: str) -> dict[_Setting, pd.DataFrame]:
    """Give one remedy's rows at each setting, indexed by seed. Level 0 comes first."""
    own = rows[rows["remedy"] == remedy]
    start = own[own["level"] == 0].drop_duplicates("seed").set_index("seed")
    found: dict[_Setting, pd.DataFrame] = {(None, 0.0): start}
    for noise, curve in own[own["level"] > 0].groupby("noise", sort=False):
        found |= {(noise, level): each.set_index("seed") for level, each in curve.groupby("level")}
    return found


def _differences(
    repaired: pd.DataFrame, without: pd.DataFrame, right_by_text: RightByText
) -> NDArray[np.float64]:
    """Give a row for each shared seed: what each test text gains or, if negative, loses."""
    keys = pd.concat([repaired["score_keys"], without["score_keys"]], axis=1, join="inner")
    return np.array([right_by_text(new) - right_by_text(old) for new, old in keys.to_numpy()])
