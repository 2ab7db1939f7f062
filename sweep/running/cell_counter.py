"""Counts the cells that are done, failed and left, for the progress display."""

from collections import defaultdict

from sweep.grid.work import Trial, Work
from sweep.progress import Progress
from sweep.store.plans import Cell, Plan
from sweep.store.records import Failure
from sweep.wording import counted

# The fits that seem longest run first, so those that remain tend to outlast their estimates. Each
# fit therefore also counts for this share of the mean fit.
_EVEN_SHARE = 0.1


class CellCounter:
    def __init__(self, plan: Plan, left: Work, progress: Progress) -> None:
        self._fits, self._progress = left.fits - len(left.existing_models), progress
        self._trains = not all(cell.parameters["model.kind"] == "existing" for cell in plan.cells)
        # Audits and repairs have no noise and one seed, and their users need no word of cells.
        self._is_grid = len({cell.seed for cell in plan.cells}) > 1 or any(
            "noise.kind" in cell.parameters for cell in plan.cells
        )
        self._has_datasets = len({cell.dataset for cell in plan.cells}) > 1
        self._cells: dict[str, list[Cell]] = defaultdict(list)
        for cell in left.cells_among(plan):
            self._cells[cell.key].append(cell)
        self._even = _EVEN_SHARE * sum(trial.seconds for trial in left.trials) / max(left.fits, 1)
        self._work_left = {x.key: len(x.fits) * self._work_of_a_fit(x) for x in left.trials}
        self._left = sum(map(len, self._cells.values()))
        self._done, self._failed = len(plan.cells) - self._left, 0

    @property
    def outlook(self) -> str:
        cells = counted(self._done + self._left, "cell" if self._is_grid else "model")
        fits = counted(self._fits, "fit")
        return (
            f"{cells}: {self._done:,} done already, {self._left:,} to run"
            + f" ({fits})" * self._trains
        )

    def cells_of(self, trial: Trial) -> list[Cell]:
        """A trial serves all cells that train the same classifier."""
        return self._cells[trial.key]

    def start(self, stage: str) -> None:
        self._progress.stage(stage if self._trains else "Predicting", sum(self._work_left.values()))
        self._progress.tally(self._tally)

    def fitted(self, trial: Trial) -> None:
        self._work_left[trial.key] -= self._work_of_a_fit(trial)
        self._progress.advance(self._work_of_a_fit(trial))

    def ended(self, trial: Trial, failure: Failure | None) -> None:
        self._progress.advance(self._work_left.pop(trial.key))
        for cell in self.cells_of(trial):
            self._left -= 1
            self._done += not failure
            self._failed += bool(failure)
            self._progress.tally(self._tally, news=None if failure else self._name(cell))
            if failure:
                self._progress.warn(f"Failed: {self._name(cell)}: {failure.cause}")

    def _work_of_a_fit(self, trial: Trial) -> float:
        return trial.needs.seconds + self._even

    def _name(self, cell: Cell) -> str:
        if self._is_grid:
            return cell.title
        return f"{cell.dataset} · {cell.method}" if self._has_datasets else cell.method

    @property
    def _tally(self) -> str:
        return f"{self._done:,} done, {self._failed:,} failed, {self._left:,} left"
