"""How far a study's scores can be trusted: what went wrong, and what the study cannot tell."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import pandas as pd

from sweep.questions.run.curves import CELL, DatasetResults, on_test_set
from sweep.questions.run.findings.base import Finding, Rank
from sweep.wording import counted, listed

_LONGEST_CAUSE = 300  # characters. A longer one is left to the list of failed cells


@dataclass(frozen=True)
class Overlap(Finding):
    """Some test texts are also in the training set."""

    seen: int
    documents: int  # in the test set
    matters: bool  # they are enough to raise a score by a point
    scores: tuple[tuple[str, float, float], ...]  # a model, its score, and that on unseen texts

    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        corpus = data.corpus
        if corpus.seen_test_rows and len(on_test_set(data.rows)):
            rows = data.without_noise if data.overlap_matters else data.without_noise[:0]
            rows = rows.assign(unseen=rows["score_keys"].map(data.unseen_score).astype(float))
            means = rows.groupby("model", sort=False)[["score", "unseen"]].mean().dropna()
            scores = tuple(means.itertuples(name=None))
            yield cls(corpus.seen_test_rows, corpus.test.documents, data.overlap_matters, scores)

    @property
    def rank(self) -> Rank:
        return Rank.DOUBT if self.matters else Rank.CHECK

    def sentence(self) -> str:
        if self.seen == self.documents:
            return (
                "Every test text is also in the training set, so there is no honest test score. "
                "The test scores here show only what the models remember. Test on texts that they "
                "have not been trained on. A near copy of a text is not new."
            )
        verb = "is" if self.seen == 1 else "are"
        said = [f"{self.seen:,} of {self.documents:,} test texts {verb} also in the training set."]
        said.append("This count includes near copies.")
        if not self.matters:
            return " ".join([*said, "They are under 1% of the test set."])
        if scores := [
            f"{x} scores {new:.1%} ({on_all:.1%} on all)" for x, on_all, new in self.scores
        ]:
            others = self.documents - self.seen
            said.append(f"On the other {others:,}, with no noise added, {listed(scores)}.")
        said.append("All other test scores here include those texts, and may be too high.")
        return " ".join([*said, "Take them out of one of the two sets."])


@dataclass(frozen=True)
class ModelWarning(Finding):
    """The commonest warning of each of these models. Such scores may mean nothing."""

    rank = Rank.DOUBT

    message: str
    models: tuple[str, ...]
    cells: int

    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        rows = data.every_setting.all_rows
        warned = rows[rows["status"] == "done"].dropna(subset="message")
        commonest = warned.groupby("model")["message"].transform(lambda each: each.mode()[0])
        for message, own in warned[warned["message"] == commonest].groupby("message", sort=False):
            yield cls(message, tuple(own["model"].unique()), _cells(own, data))

    def sentence(self) -> str:
        models = listed(self.models, most=None)
        return f"In {counted(self.cells, 'cell')} of {models}, {self.message}."


@dataclass(frozen=True)
class MissingScores(Finding):
    """Some cells lack a score: they failed, have not run, or must be computed again."""

    rank = Rank.DOUBT

    cells: int
    of: int
    cause: str  # the commonest one
    has_other_causes: bool

    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        rows = data.every_setting.all_rows
        if len(missing := rows[rows["status"] != "done"]):
            causes, cells = missing["message"], (_cells(x, data) for x in (missing, rows))
            yield cls(next(cells), next(cells), causes.mode()[0], causes.nunique() > 1)

    def sentence(self) -> str:
        said = f"A score is missing in {self.cells:,} of {counted(self.of, 'cell')}"
        said += ", and these findings rest on the other scores."
        # A cause may quote a user's text. It is given whole, so that a shared page can withhold it.
        if len(self.cause) <= _LONGEST_CAUSE:
            cause = "The commonest cause" if self.has_other_causes else "The cause"
            said += f" {cause}: {self.cause.removesuffix('.')}."
        return said


@dataclass(frozen=True)
class NotTrained(Finding):
    """These models were trained elsewhere, so the study's training noise never reached them."""

    models: tuple[str, ...]

    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        if data.existing_models:
            yield cls(data.existing_models)

    def sentence(self) -> str:
        names = listed(self.models)
        return (
            f'This study did not train {names}. Here, "trained with" holds for the other models '
            f"only: no noise reached {names} but that of the test texts. A model that was trained "
            "on these test rows is flattered here."
        )


@dataclass(frozen=True)
class WrongLabels(Finding):
    """The share of wrong labels among the training rows whose true label the user gave."""

    share: float

    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        if data.corpus.wrong_labels:
            yield cls(data.corpus.wrong_labels)

    def sentence(self) -> str:
        return (
            f"Before any noise is added, {self.share:.1%} of the training labels are wrong, "
            "among the rows whose true label is given."
        )


@dataclass(frozen=True)
class Limit(Finding):
    """Something that the study cannot tell."""

    words: str
    matters: Rank = Rank.CHECK

    @property
    def rank(self) -> Rank:
        return self.matters

    @classmethod
    def find(cls, data: DatasetResults) -> Iterator[Self]:
        means = [mean for curves in data.curves for mean in curves.means.values()]
        if data.has_honest_scores and not means:
            yield cls(
                "No model has a score on the test set in all of its cells, so the models are not "
                "ranked.",
                Rank.FURTHER,
            )
        seeds = data.rows.dropna(subset="score").groupby(["model", "noise", "level"])["seed"]
        if 1 in (*seeds.nunique(), *(mean.seeds for mean in means)):
            yield cls(
                "Some figures rest on one seed, which cannot tell how much they would change with "
                "another draw of the noise or another training."
            )
        if any(axis.startswith("dataset.") for axis in data.axes):
            main = data.rows["cell"].iloc[0].variant("dataset")
            yield cls(f"Whatever names no other setting of the dataset is about {main}.")
        if not data.has_true_labels:
            yield cls(
                "All this is against your given labels, and says nothing of true "
                f"{data.metric.words}. For that, see noisesweep audit."
            )

    def sentence(self) -> str:
        return self.words


def _cells(rows: pd.DataFrame, data: DatasetResults) -> int:
    return len(rows.drop_duplicates([*CELL, *data.axes]))
