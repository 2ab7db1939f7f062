"""Replay a finished study's fit times through our ordering, on clusters of 1 to 128 nodes.

    python -m benchmarks.replay FOLDER [SETTING ...]

The folder has a `study.yaml` and its `results.csv`, and the study's datasets must be at hand. The
order comes from our estimates, as in a real run, and each fit takes the time that it was measured
to take. A setting, such as `seeds=[0,1,2]`, changes the study as `--set` does. A cell that was
never run then takes the times of the nearest one that was.

The replay leaves out the start of nodes and workers, and the stages before training.
"""

import heapq
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from sweep.data.inputs import Inputs
from sweep.engine.ordering import SECONDS_TO_HAND_OUT, bundles_of
from sweep.grid.expand import expand
from sweep.grid.work import Trial
from sweep.progress import Silent
from sweep.store.plans import Cell, Evaluation, Plan
from sweep.store.store import Store
from sweep.study.loading import load_study

CORES_A_NODE = 8
NODES = (1, 2, 4, 8, 16, 32, 64, 128)
# To read a set and tokenise it, as measured on 20 Newsgroups.
_SECONDS_TO_READ_A_MB = 0.01


@dataclass(frozen=True)
class MeasuredStudy:
    """A study's trials, with the time that their fits took."""

    trials: Sequence[Trial]
    scoring_seconds: Mapping[str, float]  # by a scoring's key. Each includes the time of its fit.
    reading_seconds: Mapping[str, float]  # by a trial's key

    @classmethod
    def read(cls, folder: Path, settings: Sequence[str] = ()) -> "MeasuredStudy":
        study = load_study(folder / "study.yaml", settings)
        with tempfile.TemporaryDirectory() as empty:
            inputs = Inputs.scan(study, Store(empty), Silent())
            plan, work = expand(study, inputs.corpora, inputs.vectors, Store(empty))
        if lacking := {each.name for each in study.datasets} - inputs.corpora.keys():
            raise SystemExit(f"The replay needs the data of {', '.join(sorted(lacking))}.")
        return cls.of(plan, work.trials, pd.read_csv(folder / "results.csv"))

    @classmethod
    def of(cls, plan: Plan, trials: Sequence[Trial], results: pd.DataFrame) -> "MeasuredStudy":
        scoring_seconds = {
            key: _seconds_a_fit(results, cell, evaluation)
            for cell in plan.cells
            for evaluation in cell.evaluations
            for key in evaluation.scores
        }
        megabytes = {
            cell.key: plan.corpora[cell.dataset].train.megabytes * (1 + cell.level)
            for cell in plan.cells
        }
        reading_seconds = {key: _SECONDS_TO_READ_A_MB * each for key, each in megabytes.items()}
        return cls(trials, scoring_seconds, reading_seconds)

    def fit_seconds(self, units: Sequence[Trial]) -> list[float]:
        """Give the time of each fit of units that one worker runs in a row."""
        times, last_set = [], None
        for unit in units:
            for fold, jobs in unit.fits.items():
                # Only the fit on all rows was measured with the reading of its set.
                reads = fold is not None and unit.train_set != last_set
                seconds = max((self.scoring_seconds[job.key] for job in jobs), default=0)
                times.append(seconds + self.reading_seconds[unit.key] * reads)
                last_set = unit.train_set
        return times

    @property
    def all_fits(self) -> list[float]:
        return [seconds for trial in self.trials for seconds in self.fit_seconds([trial])]

    def bound(self, cores: int) -> float:
        """No order can beat the longest fit, or all work shared evenly."""
        return max(*self.all_fits, sum(self.all_fits) / cores)

    def replayed(self, cores: int) -> float:
        """Give the seconds that the study takes on these cores."""
        keys = [trial.key for trial in self.trials]
        bundles = bundles_of(self.trials, {key: {} for key in keys}, dict.fromkeys(keys, cores))
        return makespan((sum(self.fit_seconds(each.units)) for each in bundles), cores)


def _seconds_a_fit(results: pd.DataFrame, cell: Cell, evaluation: Evaluation) -> float:
    """`results.csv` has only the sum of an evaluation's folds, so each gets an equal part."""
    curve = {axis: value for axis, value in cell.axes.items() if axis not in ("level", "seed")}
    wanted = curve | {"evaluation": evaluation.name, "status": "done"}
    rows = results[(results[list(wanted)] == pd.Series(wanted)).all(axis=1)]
    if rows.empty:
        raise SystemExit(f"results.csv has no {evaluation.name} of {' · '.join(cell.curve)}.")
    nearest = min(rows.itertuples(), key=lambda x: (abs(x.level - cell.level), x.seed != cell.seed))
    return nearest.seconds / len(nearest.score_keys.split())


def makespan(bundle_seconds: Iterable[float], cores: int) -> float:
    """The driver gives each bundle in turn to the core that is free first."""
    free_at, handed_at = [0.0] * cores, 0.0
    for seconds in bundle_seconds:
        handed_at = max(handed_at, free_at[0]) + SECONDS_TO_HAND_OUT
        heapq.heapreplace(free_at, handed_at + seconds)
    return max(free_at)


def show(study: MeasuredStudy) -> None:
    fits = study.all_fits
    print(f"{len(fits):,} fits take {sum(fits):,.0f} s on one core, the longest {max(fits):.0f} s.")
    print("nodes  seconds  beside the bound")
    for nodes in NODES:
        ours = study.replayed(CORES_A_NODE * nodes)
        print(f"{nodes:5} {ours:8,.0f} {ours / study.bound(CORES_A_NODE * nodes):16.2f}×")


if __name__ == "__main__":
    show(MeasuredStudy.read(Path(sys.argv[1]), sys.argv[2:]))
