"""Replay a finished study's fit times through our ordering, on clusters of 1 to 64 nodes.

    python -m benchmarks.replay OUT_DIR

The order comes from our estimates, as in a real run, and each fit takes the time that it was
measured to take. The replay leaves out the start of nodes and workers, and Tune's own costs.
"""

import heapq
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from sweep.data.inputs import Inputs
from sweep.engine.ordering import in_order
from sweep.grid.expand import expand
from sweep.grid.work import Trial
from sweep.output.folder import Folder
from sweep.progress import Silent
from sweep.study.loading import load_study

CORES_A_NODE = 8


def makespan(units: Sequence[Trial], cores: int, seconds_of: Callable[[Trial], float]) -> float:
    """Each core takes the next unit as soon as it is free."""
    free_at = [0.0] * cores
    for unit in units:
        heapq.heapreplace(free_at, free_at[0] + seconds_of(unit))
    return max(free_at)


def main(out: Path) -> None:
    folder = Folder(out)
    study, store = load_study(folder.study), folder.store
    inputs = Inputs.scan(study, store, Silent())
    trials = expand(study, inputs.corpora, inputs.vectors, store)[1].trials
    measured = {job.key: store.scores[job.key].seconds for x in trials for job in x.scorings}

    def seconds_of(unit: Trial) -> float:
        # Each scoring's time includes that of its fit.
        return sum(max((measured[job.key] for job in x), default=0) for x in unit.fits.values())

    total = sum(map(seconds_of, trials))
    print(f"{len(trials):,} trials, {total:,.0f} s on one core")
    for cores in (2, *(CORES_A_NODE * nodes for nodes in (1, 2, 4, 8, 16, 32, 64))):
        ours = makespan(in_order(trials, {x.key: cores for x in trials}), cores, seconds_of)
        whole = makespan(sorted(trials, key=lambda x: -x.seconds), cores, seconds_of)
        share, before = (total / cores / each for each in (ours, whole))
        print(f"{cores} cores: {ours:,.0f} s, {share:.0%} of linear (whole cells: {before:.0%})")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
