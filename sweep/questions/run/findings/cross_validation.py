"""Whether cross-validation on the dirty rows would have misled someone who had no test set."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from sweep.questions.run.curves import CELL
from sweep.questions.run.dataset import DatasetResults


@dataclass(frozen=True)
class Gap:
    """How many points cross-validation is above the clean score. Below it, they are negative."""

    model: str
    noise: str
    level: float
    points: float


@dataclass(frozen=True)
class CrossValidationError:
    """The widest gaps between cross-validation and the clean score."""

    evaluation: str
    is_against_truth: bool  # the clean score is a true accuracy
    widest: float  # in points, in either direction
    # The widest gap in each direction among those beyond twice the test set's sampling error.
    understated: Gap | None
    flattered: Gap | None


@dataclass(frozen=True)
class Choice:
    """The model that cross-validation ranks first at one level, and the best on the test set."""

    noise: str
    level: float
    chosen: str
    best: str
    points_lost: float


@dataclass(frozen=True)
class CrossValidationChoice:
    """How often cross-validation picks a model that is clearly not the best on the test set."""

    evaluation: str
    settings: int  # the pairs of noise and level at which it prefers one model
    wrong: int  # those in which its choice loses more than the test set's sampling error
    worst: Choice


def cross_validation(
    data: DatasetResults,
) -> Iterator[CrossValidationError | CrossValidationChoice]:
    """Set `dirty-cv`, or else `dirty-cv-grouped`, against `clean` in the cells that have both."""
    for name in ("dirty-cv", "dirty-cv-grouped") if data.has_honest_scores else ():
        rows = data.rows[data.rows["evaluation"].isin(["clean", name])]
        scores = rows.pivot(index=CELL, columns="evaluation", values="accuracy")
        scores = scores.reindex(columns=["clean", name]).dropna()
        if len(scores):
            yield _error(scores, name, data)
            yield from _choice(scores, name, data)
            return


def _error(scores: pd.DataFrame, name: str, data: DatasetResults) -> CrossValidationError:
    means = scores.groupby(["model", "noise", "level"]).mean()
    gaps = 100 * (means[name] - means["clean"])
    margins = 100 * means["clean"].map(data.sampling_error)

    def widest(sign: int) -> Gap | None:
        clear = (sign * gaps)[sign * gaps > 2 * margins]
        if clear.empty:
            return None
        model, noise, level = clear.idxmax()
        return Gap(model, noise, level, sign * clear.max())

    is_true = data.has_true_labels and not data.overlap_matters
    return CrossValidationError(name, is_true, gaps.abs().max(), widest(-1), widest(1))


def _choice(
    scores: pd.DataFrame, name: str, data: DatasetResults
) -> Iterator[CrossValidationChoice]:
    choices: dict[tuple[str | None, float], tuple[bool, Choice]] = {}
    for (noise, level), own in scores.groupby(["noise", "level"]):
        on_shared_seeds = own.droplevel(["noise", "level"]).unstack("model").dropna()
        means = on_shared_seeds.mean().round(12)
        validated, clean = means[name], means["clean"]
        if len(clean) > 1 and (validated == validated.max()).sum() == 1:
            chosen, best = validated.idxmax(), clean.idxmax()
            lost = clean[best] - clean[chosen]
            is_wrong = lost > data.sampling_error(clean[best])
            setting = (noise if level else None, level)  # all kinds share level 0
            choices[setting] = is_wrong, Choice(noise, level, chosen, best, 100 * lost)
    if choices:
        _, worst = max(choices.values(), key=lambda each: (each[0], each[1].points_lost))
        wrong = sum(is_wrong for is_wrong, _ in choices.values())
        yield CrossValidationChoice(name, len(choices), wrong, worst)
