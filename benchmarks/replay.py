"""Replay a finished study's fit times through our ordering, on clusters of 1 to 64 nodes.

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
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from sweep.data.inputs import Inputs
from sweep.engine.ordering import SECONDS_TO_HAND_OUT, in_order
from sweep.grid.expand import expand
from sweep.grid.work import Trial
from sweep.progress import Silent
from sweep.store.plans import Cell, Evaluation, Plan
from sweep.store.store import Store
from sweep.study.loading import load_study

CORES_A_NODE = 8
NODES = (1, 2, 4, 8, 16, 32, 64)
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

    def fit_seconds(self, unit: Trial) -> list[float]:
        """Give the time of each of a unit's fits."""
        first, *others = (
            max((self.scoring_seconds[job.key] for job in jobs), default=0)
            for jobs in unit.fits.values()
        )
        # Only the fit on all rows was measured with the reading of its set.
        return [first + self.reading_seconds[unit.key] * (None not in unit.fits), *others]

    def seconds(self, unit: Trial) -> float:
        return sum(self.fit_seconds(unit))

    @property
    def on_one_core(self) -> float:
        return sum(map(self.seconds, self.trials))

    def replayed(self, cores: int) -> float:
        """Give the seconds that the study takes on these cores."""
        units = in_order(self.trials, {trial.key: cores for trial in self.trials})
        return makespan(units, cores, self.seconds)


def _seconds_a_fit(results: pd.DataFrame, cell: Cell, evaluation: Evaluation) -> float:
    """`results.csv` has only the sum of an evaluation's folds, so each gets an equal part."""
    curve = {axis: value for axis, value in cell.axes.items() if axis not in ("level", "seed")}
    wanted = curve | {"evaluation": evaluation.name, "status": "done"}
    rows = results[(results[list(wanted)] == pd.Series(wanted)).all(axis=1)]
    if rows.empty:
        raise SystemExit(f"results.csv has no {evaluation.name} of {' · '.join(cell.curve)}.")
    nearest = min(rows.itertuples(), key=lambda x: (abs(x.level - cell.level), x.seed != cell.seed))
    return nearest.seconds / len(nearest.score_keys.split())


def makespan(units: Sequence[Trial], cores: int, seconds_of: Callable[[Trial], float]) -> float:
    """The driver gives each unit in turn to the core that is free first."""
    free_at, handed_at = [0.0] * cores, 0.0
    for unit in units:
        handed_at = max(handed_at, free_at[0]) + SECONDS_TO_HAND_OUT
        heapq.heapreplace(free_at, handed_at + seconds_of(unit))
    return max(free_at)


def show(study: MeasuredStudy) -> None:
    fits = [seconds for trial in study.trials for seconds in study.fit_seconds(trial)]
    total = study.on_one_core
    print(f"{len(fits):,} fits take {total:,.0f} s on one core, and the longest {max(fits):.0f} s.")
    print("nodes  seconds  of linear  with whole cells  bound by the longest fit")
    for nodes in NODES:
        cores = CORES_A_NODE * nodes
        ideal, ours = total / cores, study.replayed(cores)
        whole = makespan(sorted(study.trials, key=lambda x: -x.seconds), cores, study.seconds)
        shares = f"{ideal / ours:10.0%} {ideal / whole:17.0%} {min(1, ideal / max(fits)):25.0%}"
        print(f"{nodes:5} {ours:8,.0f} {shares}")


if __name__ == "__main__":
    show(MeasuredStudy.read(Path(sys.argv[1]), sys.argv[2:]))
