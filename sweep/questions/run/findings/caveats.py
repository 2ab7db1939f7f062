"""What went wrong in a study, and what it cannot tell."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from sweep.questions.run.curves import CELL
from sweep.questions.run.dataset import DatasetResults


@dataclass(frozen=True)
class ModelWarning:
    """The commonest warning of each of these models. Such scores may mean nothing."""

    message: str
    models: tuple[str, ...]
    cells: int


@dataclass(frozen=True)
class MissingScores:
    """Some cells lack a score: they failed, have not run, or must be computed again."""

    cells: int
    of: int
    cause: str  # the commonest one
    has_other_causes: bool


@dataclass(frozen=True)
class NotTrained:
    """These models were trained elsewhere, so the study's training noise never reached them."""

    models: tuple[str, ...]


@dataclass(frozen=True)
class NoRanking:
    """No model has all its scores on the test set."""


@dataclass(frozen=True)
class OneSeed:
    """Some of the figures rest on a single seed."""


@dataclass(frozen=True)
class GivenLabels:
    """The test labels are the user's own, and may be as wrong as the training labels."""


def model_warnings(data: DatasetResults) -> Iterator[ModelWarning]:
    """Give the commonest warning of each model whose finished cells have one."""
    warned = data.rows[data.rows["status"] == "done"].dropna(subset="message")
    commonest = warned.groupby("model")["message"].transform(lambda each: each.mode()[0])
    for message, rows in warned[warned["message"] == commonest].groupby("message", sort=False):
        yield ModelWarning(message, tuple(rows["model"].unique()), _cells(rows))


def missing_scores(data: DatasetResults) -> Iterator[MissingScores]:
    """Count the cells that lack a score, if there are any."""
    missing = data.rows[data.rows["status"] != "done"]
    if len(missing):
        causes = missing["message"]
        yield MissingScores(
            _cells(missing), _cells(data.rows), causes.mode()[0], causes.nunique() > 1
        )


def one_seed(data: DatasetResults) -> Iterator[OneSeed]:
    """Give a caveat if any point of a curve, or any place in a ranking, has only one seed."""
    seeds = data.rows.dropna(subset="accuracy").groupby(["model", "noise", "level"])["seed"]
    ranked = (area.seeds for curves in data.curves for area in curves.areas.values())
    if 1 in (*seeds.nunique(), *ranked):
        yield OneSeed()


def _cells(rows: pd.DataFrame) -> int:
    return len(rows.drop_duplicates(CELL))
