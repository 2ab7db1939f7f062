"""Counts the cells that are done, failed and left, for the progress display."""

from collections import defaultdict

from sweep.grid.work import Trial, Work
from sweep.progress import Progress
from sweep.store.plans import Cell, Plan
from sweep.store.records import Failure
from sweep.wording import counted


class CellCounter:
    def __init__(self, plan: Plan, left: Work, progress: Progress) -> None:
        self._fits, self._progress = left.fits - len(left.existing_models), progress
        self._trains = not all(cell.parameters["model.kind"] == "existing" for cell in plan.cells)
        self._cells: dict[str, list[Cell]] = defaultdict(list)
        for cell in left.cells_among(plan):
            self._cells[cell.key].append(cell)
        self._seconds_left = {trial.key: trial.seconds for trial in left.trials}
        self._left = sum(map(len, self._cells.values()))
        self._done, self._failed = len(plan.cells) - self._left, 0

    @property
    def outlook(self) -> str:
        cells, fits = counted(self._done + self._left, "cell"), counted(self._fits, "fit")
        return (
            f"{cells}: {self._done:,} done already, {self._left:,} to run"
            + f" ({fits})" * self._trains
        )

    def cells_of(self, trial: Trial) -> list[Cell]:
        """A trial serves all cells that train the same classifier."""
        return self._cells[trial.key]

    def start(self) -> None:
        self._progress.stage(
            "Training" if self._trains else "Predicting", total=sum(self._seconds_left.values())
        )
        self._progress.tally(self._tally)

    def fitted(self, trial: Trial) -> None:
        self._seconds_left[trial.key] -= trial.needs.seconds
        self._progress.advance(trial.needs.seconds)

    def ended(self, trial: Trial, failure: Failure | None) -> None:
        self._progress.advance(self._seconds_left.pop(trial.key))
        for cell in self.cells_of(trial):
            self._left -= 1
            self._done += not failure
            self._failed += bool(failure)
            self._progress.tally(self._tally, news=None if failure else cell.title)
            if failure:
                self._progress.warn(f"Failed: {cell.title}: {failure.cause}")

    @property
    def _tally(self) -> str:
        return f"{self._done:,} done, {self._failed:,} failed, {self._left:,} left"
