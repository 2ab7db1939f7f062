"""`seeds: {until: ..., most: ...}`: which seeds a study runs, round by round.

A study is expanded with the most seeds that it may get. The stopping rule is always replayed from
the first seed on the stored scores, so neither an interruption nor further scores in the store
change where it ends.
"""

import math
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sweep.grid.work import Work
from sweep.progress import Progress
from sweep.results.cells import CellResult
from sweep.stats.intervals import t_margin
from sweep.store.folder import Folder
from sweep.store.plans import Cell, Plan
from sweep.store.store import Store
from sweep.study.schema import Study
from sweep.study.values import Precision
from sweep.wording import counted

_FIRST_SEEDS = 3


@dataclass(frozen=True)
class Round:
    """The cells that the stored scores ask for, and their work."""

    plan: Plan
    work: Work
    may_add: int  # the cells that later rounds may add, at most

    @classmethod
    def of(cls, study: Study, whole: Plan, work: Work, store: Store) -> Self:
        precisions = {
            (dataset, model.name): precision
            for dataset, entry in {each.name: each for each in study.datasets}.items()
            for model in study.models_on(entry)
            if (precision := study.precision_of(model))
        }
        curves: dict[_Curve, dict[int, list[Cell]]] = defaultdict(lambda: defaultdict(list))
        for cell in whole.cells:
            if (cell.dataset, cell.model) in precisions:
                curves[_curve_of(cell)][cell.seed].append(cell)
        seeds, may_add = {}, 0
        for curve, by_seed in curves.items():
            seeds[curve], is_known = _seeds(by_seed, precisions[curve[:2]], study.metric, store)
            may_add += 0 if is_known else (len(by_seed) - seeds[curve]) * len(by_seed[0])
        cells = tuple(x for x in whole.cells if x.seed < seeds.get(_curve_of(x), math.inf))
        # A later round may ask for scores that the store has already, so `gc` must leave them.
        uses = (*whole.uses, *(key for x in whole.cells if may_add for key in x.score_keys))
        plan = whole.model_copy(update={"cells": cells, "uses": uses, "started": time.time()})
        return cls(plan, _work_of(cells, work), may_add)


def rounds_of(
    study: Study, whole: Plan, work: Work, folder: Folder, progress: Progress
) -> Iterator[tuple[Plan, Work]]:
    """Give each round once the one before has been computed, and make it the folder's study."""
    before: tuple[Cell, ...] = ()
    while (now := Round.of(study, whole, work, folder.store)).plan.cells != before:
        if ran := {(_curve_of(cell), cell.seed) for cell in before}:
            curves = {_curve_of(x) for x in now.plan.cells if (_curve_of(x), x.seed) not in ran}
            progress.note(f"Adding seeds to {counted(len(curves), 'curve')}, for more precision.")
        folder.begin_study(now.plan)
        yield now.plan, now.work
        before = now.plan.cells


_Curve = tuple[str, str, str | None, str]


def _curve_of(cell: Cell) -> _Curve:
    """The settings of one entry get the same seeds, since they are compared seed by seed."""
    return cell.dataset, cell.model, cell.remedy, cell.noise


def _seeds(
    by_seed: dict[int, list[Cell]], precision: Precision, metric: str, store: Store
) -> tuple[int, bool]:
    """Give how many seeds a curve needs so far, and whether all their scores are known."""
    scores: list[list[float]] = []
    while more := seeds_to_add(scores, precision.until, precision.most):
        for seed in range(len(scores), len(scores) + more):
            rows = (row for cell in by_seed[seed] for row in CellResult.read(cell, store).rows())
            scores.append([math.nan if row.get(metric) is None else row[metric] for row in rows])
    return len(scores), not any(math.isnan(score) for own in scores for score in own)


def seeds_to_add(scores: ArrayLike, until: float, most: int) -> int:
    """Say how many more seeds to run, or 0 if every interval is within `until` points.

    `scores` are shares of 1, with a row for each seed so far and a column for each point of the
    curve. A few seeds tell little of the spread, so one step at most doubles them. A curve that
    lacks a score gets no more seeds, since they would probably fail too.
    """
    table = np.asarray(scores, float)
    if (seeds := len(table)) < _FIRST_SEEDS:
        return max(0, min(_FIRST_SEEDS, most) - seeds)
    if np.isnan(table).any():
        return 0
    spread, limit = 100 * table.std(axis=0, ddof=1).max(), min(2 * seeds, most)
    enough = (n for n in range(seeds, limit) if t_margin(spread, n, stopped=True) <= until)
    return max(0, next(enough, limit) - seeds)


def _work_of(cells: tuple[Cell, ...], work: Work) -> Work:
    """A trial may serve several curves, which need not have the same seeds."""
    fits, scores = {x.key for x in cells}, {key for x in cells for key in x.score_keys}
    trials = (
        replace(trial, scorings=tuple(each for each in trial.scorings if each.key in scores))
        for trial in work.trials
        if trial.key in fits
    )
    return replace(work, trials=tuple(trials))
