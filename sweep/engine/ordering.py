"""How trials are cut into the bundles that Tune schedules, and the order in which they start.

Tune's driver hands out one bundle at a time, which costs more than a short fit does. So bundles
are long while much work is left, and grow shorter towards the end, so that all workers finish
together. This is known as guided self-scheduling (Polychronopoulos and Kuck 1987).
"""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from sweep.engine.interface import TrialListener
from sweep.engine.resources import Resources
from sweep.grid.work import Trial
from sweep.store.records import Failure

# What a bundle costs Tune's driver. It is a little more than a bare trial in `benchmarks.engine`.
SECONDS_TO_HAND_OUT = 0.057
# A bundle should end in time even if it takes this many times its estimate.
_MARGIN = 3
# Beyond this, a longer bundle saves nothing, and could not be shared with a node that joins.
_MOST_SECONDS = 30
# Estimates of very short work are the least sure, and this many bundles cost under a second.
_FEWEST_BUNDLES = 12
_LEAST_SECONDS_A_STEP = 0.5


@dataclass(frozen=True)
class Bundle:
    """What one worker does in a row. Each unit is a whole trial, or one fit of it."""

    units: tuple[Trial, ...]
    request: Resources
    seconds_a_step: float = 0  # how long its worker goes on before it reports to the driver

    @property
    def seconds(self) -> float:
        return sum(unit.seconds for unit in self.units)


def bundles_of(
    trials: Sequence[Trial], requests: Mapping[str, Resources], slots: Mapping[str, int]
) -> list[Bundle]:
    """Give the bundles, longest first. `requests` and `slots` are by a trial's key.

    `slots` says how many trials like it the cluster can run at once. Trials with the same number
    compete for those slots.
    """
    pools: dict[int, dict[object, list[Trial]]] = defaultdict(lambda: defaultdict(list))
    for trial in trials:
        # Only trials of one kind share a bundle, since their estimates are wrong alike. Those that
        # differ in a parameter alone then follow one another, and tokenise their set once.
        alike = trial.model.kind, id(trial.remedy), trial.classes, *requests[trial.key].items()
        pools[slots[trial.key]][alike].append(trial)
    bundles = (
        # A time limit is for each fit, so the driver must hear of each.
        Bundle(units, requests[units[0].key], 0 if units[0].time_limit else _between_steps(size))
        for size, pool in pools.items()
        for units in _cut(list(pool.values()), size)
    )
    return sorted(bundles, key=lambda bundle: -bundle.seconds)


def _between_steps(slots: int) -> float:
    """The driver can serve every slot once in this time."""
    return max(_LEAST_SECONDS_A_STEP, slots * SECONDS_TO_HAND_OUT)


def _cut(groups: list[list[Trial]], slots: int) -> Iterator[tuple[Trial, ...]]:
    total = left = sum(trial.seconds for group in groups for trial in group)
    for group in sorted(groups, key=lambda group: -max(trial.needs.seconds for trial in group)):
        waiting = deque(sorted(group, key=lambda trial: -trial.seconds))
        left_of_group = sum(trial.seconds for trial in group)
        while waiting:
            least = min(_least_seconds(left, slots), total / _FEWEST_BUNDLES)
            if group[0].has_own_code:  # whose estimate is a mere guess
                least = 0
            # A whole trial tokenises its set once, so it is split only if it could end too late.
            if slots > 1 and waiting[0].seconds > max(least, left / (_MARGIN * slots)):
                waiting.extendleft(reversed(_fits(waiting.popleft())))
            room = max(least, min(left_of_group / (_MARGIN * slots), _MOST_SECONDS))
            units = [waiting.popleft()]
            seconds = units[0].seconds
            # A unit goes in if half of it fits, or bundles would on average fall short.
            while waiting and seconds + waiting[0].seconds / 2 <= room and not units[0].time_limit:
                units.append(waiting.popleft())
                seconds += units[-1].seconds
            left, left_of_group = left - seconds, left_of_group - seconds
            yield tuple(units)


def _least_seconds(left: float, slots: int) -> float:
    """Give the length below which the driver, and not the workers, would set the pace.

    It needs time to serve every slot once. With slots to spare, it can hand out all that is left
    while the first bundle runs, if they shrink evenly from this square root. More slots then change
    nothing, so they cannot slow a run.
    """
    with_slots_to_spare = math.sqrt(2 * max(left, 0) * SECONDS_TO_HAND_OUT)
    return min(_MARGIN * slots * SECONDS_TO_HAND_OUT, with_slots_to_spare)


def _fits(trial: Trial) -> list[Trial]:
    return [
        replace(trial, scorings=tuple(scorings), card=None if fold else trial.card)
        for fold, scorings in trial.fits.items()
    ]


class WholeTrials(TrialListener):
    """Tells a listener that a trial has ended when its last unit has, with its first failure."""

    def __init__(self, bundles: Sequence[Bundle], listener: TrialListener) -> None:
        self._units_left = Counter(unit.key for bundle in bundles for unit in bundle.units)
        self._listener, self._failures = listener, dict[str, Failure]()

    def started(self, trial: Trial) -> None:
        self._listener.started(trial)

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
