"""The cells of a repair. They learn from a person's answers, and are scored on the sample."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd

from noise.draws import Draws
from sweep.checking.request import FINDER
from sweep.checking.rounds import Checking
from sweep.grid.expand import expand
from sweep.grid.work import Answered, Fold, ScoringJob, Trial, Work
from sweep.questions.repair.choice import ENOUGH_ROWS
from sweep.questions.repair.record import Method
from sweep.questions.repair.request import LEARNING_REMEDIES, RepairRequest
from sweep.store.keys import key_of
from sweep.store.plans import Cell, Evaluation, Plan
from sweep.store.store import Store

ON_SAMPLE, ON_OWN_ROWS = "checked-rows", "training-rows"

_VERSION = 1  # raised whenever these cells would train on other rows, or be scored on others
_FOLDS = 5
_MOST_HELD_OUT = 0.02  # of all rows. Leaving out so few changes a model too little to matter.


@dataclass(frozen=True)
class Candidate:
    """A cell, with the trial that computes it."""

    cell: Cell
    trial: Trial

    @property
    def mean_answers_per_fit(self) -> float:
        """The mean number of answers that its cross-fitted models learn from."""
        answers, folds = self.trial.answers, len(self.trial.scorings)
        return len(answers.rows) - answers.chosen.count(False) / folds if answers else 0


@dataclass(frozen=True)
class RepairGrid:
    """Makes a repair's cells from those of a study that has every model with every remedy."""

    plan: Plan
    work: Work
    answers: Answered
    without_trusted: Answered  # the trusted rows then keep their given labels, or have none
    sample: tuple[int, ...]  # the rows to score, which include any that were skipped
    different_texts: int  # among those rows
    rows_with_copies: int  # those rows and all that have their texts, which are held out with them

    @classmethod
    def prepare(cls, request: RepairRequest, checking: Checking, store: Store) -> "RepairGrid":
        """Describe the cells that the repair may run, and copy their rows into the store."""
        data, answers = checking.data, checking.answers
        seen, labels = answers.for_remedies
        versions = [data] if seen.corpus == data.corpus else [data, seen]
        count = min(len(labels), len(data.usable))
        study = request.study(answers.sample.seed, checking.folds, count, len(versions) > 1)
        corpora = {
            entry.name: file.corpus.model_copy(update={"classes": answers.classes})
            for entry, file in zip(study.datasets, versions, strict=True)
        }
        plan, work = expand(study, corpora, {}, store)
        plan = plan.model_copy(update={"question": "repair"})
        for file in versions:
            file.ingest(store)

        def answered(labels: pd.Series) -> Answered:
            labels = labels[seen.numbers[labels.index].sort_values().index]
            return Answered(
                rows=tuple(seen.numbers[labels.index].tolist()),
                labels=tuple(None if pd.isna(label) else label for label in labels),
                chosen=tuple((~labels.index.isin(answers.checked.index)).tolist()),
            )

        sample = data.stored.loc[[] if answers.truth is None else answers.truth.index]
        texts = sample["source_id"].unique()
        with_copies = int(data.stored["source_id"].isin(texts).sum())
        both = answered(labels), answered(answers.without_trusted)
        return cls(plan, work, *both, tuple(sorted(sample["id"].tolist())), len(texts), with_copies)

    def cross_fitted(self, method: Method) -> Candidate:
        """Score each row of the sample by a fit that has seen neither it nor a copy of it.

        A remedy that does not learn from the answers can leave out more of them at a time.
        """
        folds = _FOLDS
        if method.remedy not in LEARNING_REMEDIES:
            rows = min(corpus.train.documents for corpus in self.plan.corpora.values())
            folds = min(folds, math.ceil(self.rows_with_copies / rows / _MOST_HELD_OUT))
        return self._on_sample(self._with_answers(method, self._answers_of(method)), folds)

    def curve(self, method: Method, scored: Mapping[Method, Candidate]) -> list[Candidate]:
        """Give the cells that show a method with no answers, with a quarter, half and most of them.

        Those in between have two folds, which by themselves halve the answers of the sample.
        """
        if method not in scored or self.answers.chosen.count(False) < ENOUGH_ROWS:
            return []
        start = scored.get(Method(model=method.model, remedy="none"))
        candidates = [start] if start and method.remedy == "relabel" else []
        for name, share in (("a quarter", 0.25), ("half", 0.5)):
            answers = self._thinned(self._answers_of(method), of_sample=2 * share, of_chosen=share)
            each = self._on_sample(self._with_answers(method, answers), folds=2)
            renamed = {"remedy": f"{method.variant} on {name} of the answers"}
            candidates.append(replace(each, cell=each.cell.model_copy(update=renamed)))
        return [*candidates, scored[method]]

    def final(self, method: Method) -> Candidate:
        """Fit on all rows and all answers, save the model, and store the repaired labels."""
        plain = self._with_answers(method, self._answers_of(method))
        rows = plain.trial.train_set
        scoring = ScoringJob(key_of(plain.cell.key, ON_OWN_ROWS, _VERSION), rows)
        own = Evaluation(name=ON_OWN_ROWS, test_level=None, test_set=rows, scores=(scoring.key,))
        scored = self.cross_fitted(method).cell.evaluations if self.sample else ()
        cell = plain.cell.model_copy(update={"evaluations": (*scored, own)})
        return Candidate(cell, replace(plain.trial, scorings=(scoring,)))

    def finder(self) -> Candidate:
        """Give the cell that ranks an audit's suspects, with the same keys as it has there."""
        found = self._of_study(Method(model=FINDER, remedy="none"))
        return replace(found, trial=replace(found.trial, card=None))

    def plan_of_methods(self, methods: Iterable[Method]) -> Plan:
        return self.plan_of(map(self.cross_fitted, methods))[0]

    def plan_of(self, candidates: Iterable[Candidate]) -> tuple[Plan, Work]:
        """Give the plan and the work of these cells. A later one replaces one of the same title."""
        cells: dict[str, Cell] = {}
        trials: dict[str, Trial] = {}
        for each in candidates:
            cells[each.cell.title], trial = each.cell, each.trial
            earlier = trials.get(trial.key, trial)
            scorings = tuple(dict.fromkeys(earlier.scorings + trial.scorings))
            trials[trial.key] = replace(trial, scorings=scorings, card=trial.card or earlier.card)
        plan = self.plan.model_copy(update={"cells": tuple(cells.values())})
        return plan, replace(self.work, trials=tuple(trials.values()))

    def _of_study(self, method: Method) -> Candidate:
        """`none` uses the original file. Others use its second version, if there is one."""
        cells = [x for x in self.plan.cells if (x.model, x.remedy) == (method.model, method.remedy)]
        cell = cells[0 if method.remedy == "none" else -1]
        return Candidate(cell, next(trial for trial in self.work.trials if trial.key == cell.key))

    def _answers_of(self, method: Method) -> Answered:
        return self.without_trusted if method.without_trusted else self.answers

    def _with_answers(self, method: Method, answers: Answered) -> Candidate:
        plain = self._of_study(method)
        cell, trial = plain.cell, plain.trial
        if not trial.remedy:
            return plain
        key, needs = key_of(cell.key, vars(answers), trial.classes), trial.needs
        if method.remedy == "checked-only":
            share = len(answers.rows) / self.plan.corpora[cell.dataset].train.documents
            needs = replace(needs, seconds=needs.seconds * share)
        trial = replace(trial, key=key, answers=answers, needs=needs)
        return Candidate(cell.model_copy(update={"key": key, "remedy": method.variant}), trial)

    def _on_sample(self, plain: Candidate, folds: int) -> Candidate:
        count = min(folds, self.different_texts)
        scorings = tuple(
            ScoringJob(key_of(plain.cell.key, _VERSION, fold.definition), fold)
            for fold in (Fold(number, count, True, rows=self.sample) for number in range(count))
        )
        keys = tuple(scoring.key for scoring in scorings)
        evaluation = Evaluation(name=ON_SAMPLE, test_level=None, test_set=None, scores=keys)
        cell = plain.cell.model_copy(update={"evaluations": (evaluation,)})
        return Candidate(cell, replace(plain.trial, scorings=scorings, card=None))

    def _thinned(self, answers: Answered, of_sample: float, of_chosen: float) -> Answered:
        """Keep a random share of each kind of answer."""
        chosen = np.array(answers.chosen)
        draws = Draws(self.plan.cells[0].seed, "fewer answers").uniform(np.array(answers.rows))
        kept = np.zeros(len(draws), bool)
        for kind, share in ((~chosen, of_sample), (chosen, of_chosen)):
            kept[kind] = draws[kind].argsort().argsort() < share * kind.sum()
        return Answered(*(tuple(compress(values, kept)) for values in vars(answers).values()))
