"""What the data itself says about how far its scores can be trusted."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sweep.questions.run.dataset import DatasetResults
from sweep.questions.run.points import on_test_set


@dataclass(frozen=True)
class UnseenScore:
    """One model's mean test accuracy with no noise added, with and without the overlap."""

    model: str
    on_all: float
    on_unseen: float


@dataclass(frozen=True)
class Overlap:
    """Some test texts are also in the training set."""

    seen: int
    documents: int  # in the test set
    matters: bool  # they are enough to raise a score by a point
    scores: tuple[UnseenScore, ...]


@dataclass(frozen=True)
class RepeatedTexts:
    """Some training texts repeat, so plain cross-validation tests on texts that it trained on."""

    repeated: int
    documents: int  # in the training set
    has_grouped: bool  # the study has `dirty-cv-grouped` too


@dataclass(frozen=True)
class WrongLabels:
    """The share of wrong labels among the training rows whose true label the user gave."""

    share: float


@dataclass(frozen=True)
class Baseline:
    """The accuracy of always guessing the test set's commonest class."""

    name: str  # of the class
    accuracy: float
    not_beaten_by: tuple[str, ...]  # the models that do no better with no noise added
    documents: int
    texts: int  # the different ones among those
    sampling_error: float  # of an accuracy of 0.5, where it is widest


def overlap(data: DatasetResults) -> Iterator[Overlap]:
    """Give the overlap, if there is one and the study has scores on the test set."""
    corpus = data.corpus
    if corpus.seen_test_rows and len(on_test_set(data.rows)):
        rows = data.without_noise.dropna(subset="accuracy_unseen")
        means = rows.groupby("model", sort=False)[["accuracy", "accuracy_unseen"]].mean()
        scores = tuple(UnseenScore(*each) for each in means.itertuples())
        yield Overlap(corpus.seen_test_rows, corpus.test.documents, data.overlap_matters, scores)


def repeated_texts(data: DatasetResults) -> Iterator[RepeatedTexts]:
    """Give the repeats, if there are any and the study has plain cross-validation."""
    corpus, evaluations = data.corpus, set(data.rows["evaluation"])
    if corpus.repeated_train_rows and "dirty-cv" in evaluations:
        has_grouped = "dirty-cv-grouped" in evaluations
        yield RepeatedTexts(corpus.repeated_train_rows, corpus.train.documents, has_grouped)


def wrong_labels(data: DatasetResults) -> Iterator[WrongLabels]:
    """Give the share of wrong training labels, if the user's true labels show any."""
    if data.corpus.wrong_labels:
        yield WrongLabels(data.corpus.wrong_labels)


def baseline(data: DatasetResults) -> Iterator[Baseline]:
    """Give the baseline, if there is a test score to set beside it."""
    names = on_test_set(data.rows)["commonest_class"].dropna()
    if len(names) and data.has_honest_scores:
        means = data.without_noise.groupby("model", sort=False)["accuracy"].mean()
        weak = tuple(means.index[(means - data.baseline).round(9) <= 0])
        documents, texts = len(data.copies), len(np.unique(data.copies))
        error = data.sampling_error(0.5)
        yield Baseline(names.iloc[0], data.baseline, weak, documents, texts, error)
