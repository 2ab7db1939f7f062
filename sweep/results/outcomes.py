"""What the store says of each cell."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from sweep.results.confusion import Confusion
from sweep.store.audits import Audit
from sweep.store.records import Cell, DocumentSet, Evaluation, Failure, Plan, Score
from sweep.store.store import Store

_COLUMNS = {
    "dataset": "str",
    "model": "str",
    "noise": "str",
    "level": float,
    "seed": int,
    "evaluation": "str",
    "test_level": float,
    "accuracy": float,
    "macro_f1": float,
    "binary_f1": float,
    "accuracy_before_noise": float,
    "status": "str",
    "scored_on": "Int64",
    "trained_on": "Int64",
    "seconds": float,
    "device": "str",
    "message": "str",
    "score_keys": "str",
    "saved_model": "str",
}


@dataclass(frozen=True)
class Result:
    """An evaluation whose scores are all there. Folds are pooled: each document counts once."""

    evaluation: Evaluation
    scores: tuple[Score, ...]

    @cached_property
    def confusion(self) -> Confusion:
        return Confusion.pooled(self.scores)

    @property
    def accuracy_before_noise(self) -> float | None:
        """Of the same predictions, against the labels before our noise, or the user's true ones."""
        right = [score.right_before_noise for score in self.scores]
        return None if None in right else sum(filter(None, right)) / self.confusion.documents

    @property
    def seconds(self) -> float:
        return sum(score.seconds for score in self.scores)

    @property
    def warning(self) -> str:
        return "; ".join(sorted({score.warning for score in self.scores if score.warning}))


@dataclass(frozen=True)
class Outcome:
    cell: Cell
    results: tuple[Result, ...]
    train_set: DocumentSet | None  # if it is noised
    failure: Failure | None

    @classmethod
    def read(cls, cell: Cell, store: Store) -> "Outcome":
        results = []
        for evaluation in cell.evaluations:
            scores = tuple(filter(None, map(store.scores.get, evaluation.scores)))
            if len(scores) == len(evaluation.scores):
                results.append(Result(evaluation, scores))
        finished = len(results) == len(cell.evaluations)
        failure = None if finished else store.failures.get(cell.key)
        noised = store.sets.get(cell.train_set) if cell.level else None
        return cls(cell, tuple(results), noised, failure)

    @property
    def status(self) -> str:
        if len(self.results) == len(self.cell.evaluations):
            return "done"
        return "failed" if self.failure else "missing"

    @property
    def error(self) -> str:
        return self.failure.cause if self.failure else "not run yet"

    def rows(self) -> Iterator[dict[str, Any]]:
        place = self.cell.model_dump(include={"dataset", "model", "noise", "level", "seed"})
        rates = self.train_set.rates if self.train_set else {}
        place |= {f"rate_{name}": rate for name, rate in rates.items()}
        positive = self.cell.positive
        results = {result.evaluation: result for result in self.results}
        for evaluation in self.cell.evaluations:
            row = place | {"evaluation": evaluation.name, "test_level": evaluation.test_level}
            if result := results.get(evaluation):
                yield row | {
                    "accuracy": result.confusion.accuracy,
                    "macro_f1": result.confusion.macro_f1,
                    "binary_f1": result.confusion.f1(positive) if positive else None,
                    "accuracy_before_noise": result.accuracy_before_noise,
                    "status": "done",
                    "scored_on": result.confusion.documents,
                    "trained_on": result.scores[0].trained_on,
                    "seconds": round(result.seconds, 2),
                    "device": result.scores[0].device,
                    "message": result.warning or None,
                    "score_keys": " ".join(evaluation.scores),
                }
            else:
                yield row | {"status": self.status, "message": self.error}


@dataclass(frozen=True)
class Results:
    plan: Plan
    outcomes: tuple[Outcome, ...]
    checked: dict[str, DocumentSet]  # the training sets of datasets that are spell-checked
    saved: Mapping[str, str]  # the path of each saved model, by its cells' key
    audit: Audit | None = None
    findings: Mapping[str, list[str]] = field(default_factory=dict)  # once the report is written

    @classmethod
    def read(cls, plan: Plan, store: Store, saved: Mapping[str, str]) -> "Results":
        checked = {name: store.sets[key] for name, key in plan.checked.items() if key in store.sets}
        outcomes = tuple(Outcome.read(cell, store) for cell in plan.cells)
        return cls(plan, outcomes, checked, saved, store.audits[plan.audit] if plan.audit else None)

    @property
    def unfinished(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.status != "done"]

    @property
    def versions(self) -> dict[str, list[str]]:
        """Of each library, all that have made a score."""
        scores = (
            score for each in self.outcomes for result in each.results for score in result.scores
        )
        found: dict[str, list[str]] = {}
        for name, version in sorted({pair for score in scores for pair in score.versions.items()}):
            found.setdefault(name, []).append(version)
        return found

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each cell and evaluation."""
        table = pd.DataFrame(
            row | self._about(outcome.cell) for outcome in self.outcomes for row in outcome.rows()
        )
        rates = sorted(set(table.columns) - set(_COLUMNS))
        table = table.reindex(columns=[*_COLUMNS, *rates]).astype(_COLUMNS)
        clean = table["level"] == 0
        table.loc[clean, rates] = table.loc[clean, rates].fillna(0.0)
        return table

    def _about(self, cell: Cell) -> dict[str, Any]:
        wrong = self.plan.corpora[cell.dataset].wrong_labels
        own_noise = {"rate_wrong_labels": wrong} if wrong is not None and not cell.level else {}
        return {"saved_model": self.saved.get(cell.key), **own_noise}
