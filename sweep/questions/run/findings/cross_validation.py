"""Whether cross-validation on the dirty rows would have misled someone who had no test set."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import pandas as pd

from sweep.questions.run.curves import (
    CELL,
    HARMLESS_OVERLAP,
    DatasetResults,
    noise_and_level,
    on_test_set,
)
from sweep.questions.run.findings.base import Finding, Rank
from sweep.wording import listed


@dataclass(frozen=True)
class CrossValidationScores(Finding):
    """What cross-validation says at the highest level, in a study that scores no test set."""

    rank = Rank.ANSWER

    where: str
    evaluation: str
    metric: str
    means: dict[str, float]  # by model, with the highest first

    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        rows = data.rows.dropna(subset="score")
        if len(rows) and on_test_set(rows).empty:
            place = rows.loc[rows["level"].idxmax(), ["noise", "level", "evaluation"]]
            means = rows[(rows[place.index] == place).all(axis=1)].groupby("model")["score"].mean()
            noise, level, evaluation = place
            ranked = means.sort_values(ascending=False).to_dict()
            yield cls(
                noise_and_level(data.noise_at(noise, level), level),
                evaluation,
                data.metric.words,
                ranked,
            )

    def sentence(self) -> str:
        scores = listed([f"{mean:.1%} for {model}" for model, mean in self.means.items()])
        return (
            f"By {self.evaluation} {self.where}, the {self.metric} is {scores}. That is against "
            "the training labels, with any noise in them."
        )


class Gap(NamedTuple):
    """How many points cross-validation is from the clean score, at one place."""

    model: str
    where: str
    points: float

    def in_words(self) -> str:
        return f"as much as {self.points:.1f} points ({self.model}, {self.where})"


@dataclass(frozen=True)
class CrossValidationError(Finding):
    """The widest gaps between cross-validation and the clean score."""

    evaluation: str
    truth: str  # what the clean score is called
    widest: float  # in points, in either direction
    # The widest gap "below" and "above", among those beyond twice the test set's sampling error.
    clear: dict[str, Gap]

    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        if found := _beside_clean(data):
            name, scores = found
            means = scores.groupby(["model", "noise", "level"]).mean()
            above = 100 * (means[name] - means["clean"])
            margins = 100 * means["clean"].map(data.sampling_error)
            clear = {
                side: Gap(model, noise_and_level(data.noise_at(noise, level), level), beyond.max())
                for side, gaps in (("below", -above), ("above", above))
                if len(beyond := gaps[gaps > 2 * margins])
                for model, noise, level in [beyond.idxmax()]
            }
            is_true = data.has_true_labels and not data.overlap_matters
            truth = f"the true {data.metric.words}" if is_true else "the clean test score"
            yield cls(name, truth, above.abs().max(), clear)

    @property
    def rank(self) -> Rank:
        return Rank.FURTHER if self.clear else Rank.CHECK

    def sentence(self) -> str:
        subject, truth = f"Cross-validation on the training rows ({self.evaluation})", self.truth
        if not self.clear:
            return (
                f"{subject} is within {self.widest:.1f} points of {truth} wherever both were run."
            )
        sides = zip(self.clear.items(), (truth, "it"), strict=False)
        said = (f"{side} {what} by {gap.in_words()}" for (side, gap), what in sides)
        return f"{subject} is {', and '.join(said)}."


class Choice(NamedTuple):
    """The model that cross-validation ranks first at one level, and the best on the test set."""

    is_wrong: bool  # it loses more than the test set's sampling error
    points_lost: float
    where: str
    chosen: str
    best: str


@dataclass(frozen=True)
class CrossValidationChoice(Finding):
    """How often cross-validation picks a model that is clearly not the best on the test set."""

    evaluation: str
    choices: tuple[Choice, ...]  # at each noise and level where it prefers one model

    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        if not (found := _beside_clean(data)):
            return
        name, scores = found
        choices: dict[str, Choice] = {}  # by where, since all kinds share level 0
        for (noise, level), own in scores.groupby(["noise", "level"]):
            on_shared_seeds = own.droplevel(["noise", "level"]).unstack("model").dropna()
            means = on_shared_seeds.mean().round(12)
            validated, clean = means[name], means["clean"]
            if len(clean) > 1 and (validated == validated.max()).sum() == 1:
                chosen, best = validated.idxmax(), clean.idxmax()
                lost = clean[best] - clean[chosen]
                where = noise_and_level(data.noise_at(noise, level), level)
                is_wrong = lost > data.sampling_error(clean[best])
                choices[where] = Choice(is_wrong, 100 * lost, where, chosen, best)
        if choices:
            yield cls(name, tuple(choices.values()))

    @property
    def rank(self) -> Rank:
        return Rank.FURTHER if max(self.choices).is_wrong else Rank.CHECK

    def sentence(self) -> str:
        subject, worst = f"Choosing a model by {self.evaluation}", max(self.choices)
        compared, wrong = len(self.choices), sum(each.is_wrong for each in self.choices)
        if not wrong:
            near = ", or one within its sampling error," if worst.points_lost else ""
            scope = worst.where if compared == 1 else f"at all {compared} levels compared"
            return f"{subject} gives the best on the clean test set{near} {scope}."
        mistake = (
            f"gives {worst.chosen}, which is {worst.points_lost:.1f} points below {worst.best} "
            "on the clean test set."
        )
        if compared == 1:
            return f"{subject} {worst.where} {mistake}"
        return (
            f"{subject} goes wrong at {wrong} of the {compared} levels compared. "
            f"At worst, {worst.where}, it {mistake}"
        )


@dataclass(frozen=True)
class RepeatedTexts(Finding):
    """Some training texts repeat, so plain cross-validation tests on texts that it trained on."""

    repeated: int
    documents: int  # in the training set
    has_grouped: bool  # the study has `dirty-cv-grouped` too

    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        corpus, evaluations = data.corpus, set(data.rows["evaluation"])
        if corpus.repeated_train_rows and "dirty-cv" in evaluations:
            has_grouped = "dirty-cv-grouped" in evaluations
            yield cls(corpus.repeated_train_rows, corpus.train.documents, has_grouped)

    @property
    def rank(self) -> Rank:
        if self.has_grouped or self.repeated < HARMLESS_OVERLAP * self.documents:
            return Rank.CHECK
        return Rank.DOUBT

    def sentence(self) -> str:
        way = "Go by dirty-cv-grouped" if self.has_grouped else "Add dirty-cv-grouped to evaluate"
        verb = "repeats" if self.repeated == 1 else "repeat"
        return (
            f"{self.repeated:,} of {self.documents:,} training rows {verb} another row's text "
            "(counting near copies), so dirty-cv can flatter a model by testing it on texts "
            f"that it was trained on. {way}: it keeps the copies in one fold."
        )


def _beside_clean(data: DatasetResults) -> tuple[str, pd.DataFrame] | None:
    """Set `dirty-cv`, or else `dirty-cv-grouped`, beside `clean` in the cells that have both."""
    for name in ("dirty-cv", "dirty-cv-grouped") if data.has_honest_scores else ():
        rows = data.rows[data.rows["evaluation"].isin(["clean", name])]
        scores = rows.pivot(index=CELL, columns="evaluation", values="score")
        if len(scores := scores.reindex(columns=["clean", name]).dropna()):
            return name, scores
    return None
