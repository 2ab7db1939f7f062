"""Turns the engine's news of trials into counts of cells, stored failures and MLflow updates."""

from collections import defaultdict
from collections.abc import Callable

from sweep.display import Display, counted
from sweep.grid.work import Trial, Work
from sweep.store.records import Cell, Failure, Plan
from sweep.store.store import Store


def cells_left(plan: Plan, work: Work) -> list[Cell]:
    missing = {scoring.key for trial in work.trials for scoring in trial.scorings}
    unsaved = {trial.key for trial in work.trials if trial.card}
    return [
        cell
        for cell in plan.cells
        if cell.key in unsaved
        or any(key in missing for evaluation in cell.evaluations for key in evaluation.scores)
    ]


class TrialProgress:
    def __init__(
        self, plan: Plan, work: Work, store: Store, display: Display, on_end: Callable[[Cell], None]
    ) -> None:
        self._work, self._store, self._display, self._on_end = work, store, display, on_end
        self._cells: dict[str, list[Cell]] = defaultdict(list)
        for cell in cells_left(plan, work):
            self._cells[cell.key].append(cell)
        self._cost_left = {trial.key: trial.cost for trial in work.trials}
        self._left = sum(map(len, self._cells.values()))
        self._done, self._failed = len(plan.cells) - self._left, 0

    @property
    def outlook(self) -> str:
        fits = sum(len(trial.fits) for trial in self._work.trials)
        cells = counted(self._done + self._left, "cell")
        return (
            f"{cells}: {self._done:,} done already, {self._left:,} to run ({counted(fits, 'fit')})"
        )

    def title(self, trial: Trial) -> str:
        return self._cells[trial.key][0].title

    def start(self) -> None:
        for key in self._store.failures.keys() & self._cells.keys():
            self._store.failures.discard(key)
        self._display.stage("Training", total=sum(self._cost_left.values()))
        self._display.tally(self._tally)

    def fitted(self, trial: Trial) -> None:
        self._cost_left[trial.key] -= trial.needs.seconds
        self._display.advance(trial.needs.seconds)

    def ended(self, trial: Trial, failure: Failure | None) -> None:
        self._display.advance(self._cost_left.pop(trial.key))
        if failure:
            self._store.failures[trial.key] = failure
        for cell in self._cells[trial.key]:
            self._left -= 1
            self._done += not failure
            self._failed += bool(failure)
            self._display.tally(self._tally, news=None if failure else cell.title)
            if failure:
                self._display.warn(f"Failed: {cell.title}: {failure.cause}")
            self._on_end(cell)

    @property
    def _tally(self) -> str:
        return f"{self._done:,} done, {self._failed:,} failed, {self._left:,} left"
