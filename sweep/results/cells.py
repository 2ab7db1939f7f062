"""Reading each cell's scores from the store, and making the table of results from them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sweep.stats.confusion import Confusion
from sweep.store.copies import stored_copies
from sweep.store.plans import AXES, Cell, Evaluation, Plan
from sweep.store.records import Corpus, DocumentSet, Failure, StoredScore
from sweep.store.store import Store

_AXES = {axis: {"level": float, "seed": int}.get(axis, "str") for axis in AXES}
# By what pandas finds in a column of settings. One that mixes numbers and text stays as it is.
_SETTING_TYPES = {
    "integer": "Int64",
    "floating": float,
    "mixed-integer-float": float,
    "boolean": "boolean",
    "string": "str",
}
_COLUMNS = {
    "evaluation": "str",
    "test_noise": "str",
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
    "accuracy_unseen": float,
}


@dataclass(frozen=True)
class EvaluationResult:
    """An evaluation that has all its scores. Folds are pooled, so each document counts once."""

    evaluation: Evaluation
    scores: tuple[StoredScore, ...]
    test_rates: dict[str, float]  # the noise as measured on its test set, if that has any

    @cached_property
    def confusion(self) -> Confusion:
        return Confusion.pooled(self.scores)

    @property
    def accuracy_before_noise(self) -> float | None:
        """The accuracy against the labels before our noise, or against the user's true labels."""
        right = [score.right_before_noise for score in self.scores]
        return None if None in right else sum(filter(None, right)) / self.confusion.documents

    @property
    def seconds(self) -> float:
        return sum(score.seconds for score in self.scores)

    @property
    def warning(self) -> str:
        return "; ".join(sorted({score.warning for score in self.scores if score.warning}))


@dataclass(frozen=True)
class CellResult:
    """One cell with what the store holds for it: its scores, or why they are missing."""

    cell: Cell
    evaluations: tuple[EvaluationResult, ...]  # those that are complete
    train_set: DocumentSet | None  # if it is noised, or a subsample
    failure: Failure | None

    @classmethod
    def read(cls, cell: Cell, store: Store) -> "CellResult":
        """Look the cell up in the store. Scores that a fix has shown to be wrong are left out."""
        results = []
        for evaluation in cell.evaluations:
            scores = tuple(filter(None, map(store.scores.get, evaluation.scores)))
            if len(scores) == len(evaluation.scores) and not evaluation.outdated:
                results.append(EvaluationResult(evaluation, scores, _test_rates(evaluation, store)))
        finished = len(results) == len(cell.evaluations)
        failure = None if finished else store.failures.get(cell.key)
        noised = store.sets.get(cell.train_set) if cell.has_own_rows else None
        return cls(cell, tuple(results), noised, failure)

    @property
    def status(self) -> str:
        """One of "done", "failed" and "missing"."""
        if len(self.evaluations) == len(self.cell.evaluations):
            return "done"
        return "failed" if self.failure else "missing"

    @property
    def error(self) -> str:
        """Why a cell that is not done lacks its scores."""
        faults = (each.outdated for each in self.cell.evaluations if each.outdated)
        withheld = (f"withheld, since {fault}. Run the study again" for fault in faults)
        return self.failure.cause if self.failure else next(withheld, "not run yet")

    def rows(self) -> Iterator[dict[str, Any]]:
        """Give this cell's rows of `results.csv`, one for each evaluation."""
        place = self.cell.axes
        rates = self.train_set.rates if self.train_set else {}
        place |= {f"rate_{name}": rate for name, rate in rates.items()}
        positive = self.cell.positive
        results = {result.evaluation: result for result in self.evaluations}
        for evaluation in self.cell.evaluations:
            row = place | {"evaluation": evaluation.name, "test_level": evaluation.test_level}
            row["test_noise"] = evaluation.test_noise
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
                    **{f"test_rate_{name}": rate for name, rate in result.test_rates.items()},
                }
            else:
                yield row | {"status": self.status, "message": self.error}


@dataclass(frozen=True)
class Results:
    """The results of all cells of a study, whether or not they have finished."""

    plan: Plan
    cells: tuple[CellResult, ...]
    spell_checked: dict[str, DocumentSet]  # the training sets of datasets that are spell-checked
    saved: Mapping[str, str]  # the path of each saved model, by its cells' key
    unseen: Mapping[str, float | None]  # by score key: accuracy on test texts not seen in training

    @classmethod
    def read(cls, plan: Plan, store: Store, saved: Mapping[str, str]) -> "Results":
        """Read them from the store. `saved` has the path of each saved model, by cell key."""
        keys = plan.spell_checked.items()
        spell_checked = {name: store.sets[key] for name, key in keys if key in store.sets}
        cells = tuple(CellResult.read(cell, store) for cell in plan.cells)
        return cls(plan, cells, spell_checked, saved, _unseen_accuracies(plan, store))

    @property
    def scores(self) -> list[StoredScore]:
        return [s for cell in self.cells for result in cell.evaluations for s in result.scores]

    @property
    def unfinished(self) -> list[CellResult]:
        return [cell_result for cell_result in self.cells if cell_result.status != "done"]

    @property
    def versions(self) -> dict[str, list[str]]:
        """For each library, all the versions of it that made any of these scores."""
        scores = self.scores
        found: dict[str, list[str]] = {}
        for name, version in sorted({pair for score in scores for pair in score.versions.items()}):
            found.setdefault(name, []).append(version)
        return found

    @cached_property
    def setting_axes(self) -> list[str]:
        """The columns of `table` that `grid_search` has added, such as `model.c`."""
        columns = dict.fromkeys(column for cell in self.plan.cells for column in cell.settings)
        return sorted(columns, key=lambda column: AXES.index(column.partition(".")[0]))

    @cached_property
    def cells_of_rows(self) -> list[Cell]:
        """The cell of each row of `table`."""
        return [each.cell for each in self.cells for _ in each.cell.evaluations]

    @cached_property
    def table(self) -> pd.DataFrame:
        """The table of `results.csv`, with a row for each cell and evaluation."""
        table = pd.DataFrame(
            row | self._columns_of_cell(cell_result.cell)
            for cell_result in self.cells
            for row in cell_result.rows()
        )
        rates, test_rates = (sorted(table.filter(regex=x)) for x in ("^rate_", "^test_rate_"))
        table = table.reindex(columns=[*AXES, *self.setting_axes, *_COLUMNS, *rates, *test_rates])
        table = table.astype(_AXES | _COLUMNS)
        table = table.drop(columns=[x for x in ("remedy", "test_noise") if table[x].isna().all()])
        cells = self.cells_of_rows
        for axis in self.setting_axes:
            values = pd.Series([cell.settings.get(axis) for cell in cells], dtype=object)
            table[axis] = values.astype(
                _SETTING_TYPES.get(pd.api.types.infer_dtype(values), object)
            )
        clean = [not cell.level and not cell.has_fixed_noise for cell in cells]
        table.loc[clean, rates] = table.loc[clean, rates].fillna(0.0)
        if "rate_wrong_labels" in rates:
            unknown = [self.plan.corpora[cell.corpus_name].known_true_labels == 0 for cell in cells]
            table.loc[unknown, "rate_wrong_labels"] = None
        overlaps = table["score_keys"].isin(self.unseen)
        unseen = table["accuracy"].mask(overlaps, table["score_keys"].map(self.unseen))
        is_test = ~table["evaluation"].str.startswith("dirty-cv")
        table["accuracy_unseen"] = unseen.where(is_test).astype(float)
        untouched = is_test & (table["status"] == "done") & table[test_rates].isna().all(axis=1)
        table.loc[untouched, test_rates] = 0.0
        return table

    def _columns_of_cell(self, cell: Cell) -> dict[str, Any]:
        wrong = self.plan.corpora[cell.corpus_name].wrong_labels
        own_noise = {} if wrong is None or cell.has_own_rows else {"rate_wrong_labels": wrong}
        return {"saved_model": self.saved.get(cell.key), **own_noise}


def _test_rates(evaluation: Evaluation, store: Store) -> dict[str, float]:
    noised = store.sets.get(evaluation.test_set or "") if evaluation.name == "noisy" else None
    # Label noise leaves the test set as it is, and a spell-checked one has the speller's rates.
    if not noised or "corrected_words" in noised.rates:
        return {}
    return {name: rate for name, rate in noised.rates.items() if name != "wrong_labels"}


def _unseen_accuracies(plan: Plan, store: Store) -> dict[str, float | None]:
    """Give the accuracy on the test texts that are not training texts, by a score's key.

    Only datasets with such an overlap have any. It is None where no unseen text is left.
    """
    found: dict[str, float | None] = {}
    for name, corpus in plan.corpora.items():
        if not corpus.seen_test_rows:
            continue
        evaluations = (e for x in plan.cells if x.corpus_name == name for e in x.evaluations)
        keys = {each.scores[0] for each in evaluations if each.test_set} & store.scores.keys()
        unseen = _unseen_ids(corpus, store)
        for key in keys:
            rows = store.predictions([key], ["label", "predicted"])
            rows = rows.filter(pc.is_in(rows["id"], unseen))
            found[key] = pc.mean(pc.equal(rows["label"], rows["predicted"])).as_py()
    return found


def _unseen_ids(corpus: Corpus, store: Store) -> pa.Array:
    copies = stored_copies(store, corpus.train.key, corpus.test.key)
    tested = store.documents(corpus.test.key)["id"].to_numpy()
    return pa.array(tested[~copies[tested].isin(copies.drop(tested))])
