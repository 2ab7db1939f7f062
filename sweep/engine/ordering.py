"""The order in which Tune is given work, and which trials are split into their fits."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count

from sweep.engine.interface import TrialListener
from sweep.grid.work import Trial
from sweep.store.records import Failure

# A trial stays whole if it would end in time even when it takes this many times its estimate.
_MARGIN = 3
# Handing a fit to another worker costs Tune's bookkeeping, and reading and tokenising its set.
_SECONDS_WORTH_SPLITTING = 1
# Tune's driver hands out one unit at a time. This is a little more than an empty cell costs in
# `benchmarks.engine`.
SECONDS_TO_HAND_OUT = 0.057


def in_order(trials: Sequence[Trial], slots: Mapping[str, int]) -> list[Trial]:
    """Give the units that Tune schedules, longest first. A unit is a trial, or one fit of it.

    A whole trial tokenises its set once for all its fits, so it is split only if it could still be
    running when other workers have nothing left to do. `slots` says, by a trial's key, how many
    like it the cluster can run at once. Trials with the same number compete for those slots.
    """
    pools: dict[int, list[Trial]] = defaultdict(list)
    for trial in trials:
        pools[slots[trial.key]].append(trial)
    units = (unit for size, pool in pools.items() for unit in _units(pool, size))
    return sorted(units, key=lambda unit: -unit.seconds)


def _units(trials: Sequence[Trial], slots: int) -> Iterator[Trial]:
    """Play the run through with our estimates, and split each trial that could end too late."""
    if len(trials) < slots:
        yield from (fit for trial in trials for fit in _fits(trial))
        return
    longest_fit = max(trial.needs.seconds for trial in trials)
    ideal_end = max(sum(trial.seconds for trial in trials) / slots, longest_fit)
    # Shorter fits would end before the driver had served every slot, and leave some of them idle.
    worth_splitting = max(_SECONDS_WORTH_SPLITTING, slots * SECONDS_TO_HAND_OUT)
    free_at, numbers = [0.0] * slots, count()
    waiting = sorted((-trial.seconds, next(numbers), trial) for trial in trials)  # and so a heap
    while waiting:
        *_, unit = heapq.heappop(waiting)
        could_end_late = slots > 1 and free_at[0] + _MARGIN * unit.seconds > ideal_end
        is_worth_it = len(unit.fits) > 1 and unit.needs.seconds >= worth_splitting
        if could_end_late and is_worth_it:
            for fit in _fits(unit):
                heapq.heappush(waiting, (-fit.seconds, next(numbers), fit))
        else:
            heapq.heapreplace(free_at, free_at[0] + unit.seconds)
            yield unit


def _fits(trial: Trial) -> list[Trial]:
    return [
        replace(trial, scorings=tuple(scorings), card=None if fold else trial.card)
        for fold, scorings in trial.fits.items()
    ]


class WholeTrials(TrialListener):
    """Tells a listener that a trial has ended when its last unit has, with its first failure."""

    def __init__(self, units: Sequence[Trial], listener: TrialListener) -> None:
        self._units_left, self._listener = Counter(unit.key for unit in units), listener
        self._failures: dict[str, Failure] = {}

    def fitted(self, trial: Trial) -> None:
        self._listener.fitted(trial)

    def ended(self, trial: Trial, failure: Failure | None) -> None:
        if failure:
            self._failures.setdefault(trial.key, failure)
        self._units_left[trial.key] -= 1
        if self._units_left[trial.key]:
            self._listener.fitted(trial)
        else:
            self._listener.ended(trial, self._failures.get(trial.key))
