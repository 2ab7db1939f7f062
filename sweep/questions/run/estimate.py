"""What the work that is left will cost on this machine: time, memory and room in the store.

Each model's `needs` is a formula for the time of a fit. Stored times, or else pilot fits, correct
that formula for each curve. The fits are then laid out on the cores as a run would lay them out.
"""

import heapq
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

import numpy as np

from sweep.data.corpus.scan import Scan
from sweep.engine.allotment import Allotment
from sweep.engine.choice import reason_for_ray
from sweep.engine.ordering import SECONDS_TO_HAND_OUT, bundles_of
from sweep.grid.work import Fold, Trial, Work
from sweep.progress import Progress
from sweep.questions.run.pilots import Pilots, can_pilot
from sweep.store.plans import Cell, Plan
from sweep.store.records import Part
from sweep.store.store import Store

# A pilot first spends seconds on libraries and kernels, which only a longer run is worth.
_SECONDS_WORTH_PILOTS = 100
_PILOTS_SHARE = 1 / 50  # of a curve's time
_SHORTEST_PILOT, _LONGEST_PILOT = 0.25, 5

# Rough costs of the stages around the fits. `benchmarks/cost.py` checks them against a real run.
_COMMAND_SECONDS, _COMMAND_GB = 5, 0.6  # with its report
_MLFLOW_SECONDS = 4  # in a process of its own
_RAY_SECONDS, _RAY_GB = 5, 0.3
_IDLE_GB = 0.3  # the part of a fit's memory that a process has before it
_USED_SHARE = 0.6  # of the rest. A model's request has room to spare, or its worker could be killed
_WORKER_SECONDS = 5  # for its imports. Ray Data and Tune each start their own
_SECONDS_A_SET = 0.05  # that Ray Data spends on one, however small it is
_STORING_SECONDS_A_MB = 0.03
_SECONDS_A_PREDICTION = 1e-6  # to read it back for the report
_STORED_SHARE = 0.33  # of a text, once it is compressed
_STORED_VECTORS = {".txt": 0.5, ".vec": 0.5, ".bin": 0.7}  # of their file, or 1.2 of a packed one
_BYTES_A_ROW, _BYTES_A_PREDICTION, _BYTES_A_SCORING = 20, 10, 2800

Curve = tuple[str, ...]
Pace = dict[bool, dict[float, float]]
"""A fit's time over its formula's, by whether it leaves out a fold, and then by the level."""


@dataclass(frozen=True)
class Estimate:
    seconds: float
    cores: int
    core_hours: float  # of work, without the time that a core stands idle
    memory_gb: float  # at the peak, of all processes
    store_gb: float  # that the run adds
    guessed: tuple[str, ...]  # the methods and stages that may be far off, since nothing timed them


def estimate(
    scans: Sequence[Scan],
    plan: Plan,
    work: Work,
    left: Work,
    store: Store,
    *,
    allotted: Allotment,
    reading_seconds: float,
    progress: Progress,
    new_vectors: Iterable[Path] = (),
) -> Estimate:
    """`reading_seconds` is what the scans took, which a run will make again."""
    cells = {cell.key: cell for cell in reversed(plan.cells)}
    paces = _stored_paces(plan, work, store)
    if left.workload.seconds > _SECONDS_WORTH_PILOTS:
        with tempfile.TemporaryDirectory() as scratch:
            progress.stage("Timing pilot fits")
            untimed = [x for x in left.trials if not _is_timed(x, paces[cells[x.key].curve])]
            paces |= _piloted(untimed, cells, Pilots(scans, work, store, Store(scratch)))

    def seconds_of(trial: Trial) -> float:
        cell = cells[trial.key]
        return sum(_pace_at(cell.level, fold, paces[cell.curve]) for fold in trial.fits) * (
            trial.seconds / len(trial.fits)
        )

    parts = [x.key for scan in scans for x in scan.to_store if x.key not in store.sets]
    sizes = _sizes(scans, work)
    predictions = [
        trial.size.documents / job.on.of if isinstance(job.on, Fold) else sizes[job.on].documents
        for trial in left.trials
        for job in trial.scorings
    ]
    alone = _COMMAND_SECONDS + reading_seconds + _SECONDS_A_PREDICTION * sum(predictions)
    alone += _STORING_SECONDS_A_MB * sum(sizes[key].megabytes for key in parts)
    shared = replace(left, trials=()).workload.seconds + _MLFLOW_SECONDS
    training = sum(map(seconds_of, left.trials))
    if left.trials and reason_for_ray(left.workload, None):
        units = bundles_of(left.trials, *_requests_and_slots(left.trials, allotted))
        timed = [(sum(map(seconds_of, x.units)) + SECONDS_TO_HAND_OUT, x.units[0]) for x in units]
        span, fits_gb = _laid_out(timed, allotted)
        alone, fits_gb = alone + _RAY_SECONDS, fits_gb + _RAY_GB
        sets = len(left.spell_checked) + len(left.sets)
        workers = min(allotted.cores, len(units)) + min(allotted.cores, sets)
        shared += _WORKER_SECONDS * workers + _SECONDS_A_SET * sets
    else:
        span, fits_gb = training, max((_gb_of(x) - _IDLE_GB for x in left.trials), default=0)

    written = [*parts, *(x.key for x in (*left.spell_checked, *left.sets))]
    written += [each.part.key for each in left.subsamples]
    stored = sum(
        1e6 * _STORED_SHARE * sizes[key].megabytes + _BYTES_A_ROW * sizes[key].documents
        for key in written
    )
    stored += sum(x.stat().st_size * _STORED_VECTORS.get(x.suffix, 1.2) for x in new_vectors)
    stored += _BYTES_A_PREDICTION * sum(predictions) + _BYTES_A_SCORING * len(predictions)
    guessed = [
        cells[x.key].method
        for x in left.trials
        if not (can_pilot(x) or _is_timed(x, paces[cells[x.key].curve]))
    ]
    guessed += ["learning word vectors"] * bool(left.vectors) + ["encoding"] * bool(left.encodings)
    return Estimate(
        seconds=alone + shared / allotted.cores + span,
        cores=allotted.cores,
        core_hours=(alone + shared + training) / 3600,
        memory_gb=_COMMAND_GB + fits_gb,
        store_gb=stored / 1e9,
        guessed=tuple(dict.fromkeys(guessed)),
    )


def _stored_paces(plan: Plan, work: Work, store: Store) -> dict[Curve, Pace]:
    """Take the median of a few stored fits at each level, since a worker's first is slower."""
    trials, scored = {trial.key: trial for trial in work.trials}, store.scores.keys()
    keys: dict[tuple[Curve, bool, float], dict[str, Trial]] = defaultdict(dict)
    for cell in plan.cells:
        for fold, jobs in (trial := trials[cell.key]).fits.items():
            keys[cell.curve, bool(fold), cell.level] |= {
                job.key: trial for job in jobs[:1] if job.key in scored
            }
    paces: dict[Curve, Pace] = defaultdict(lambda: defaultdict(dict))
    for (curve, is_fold, level), own in keys.items():
        scores = ((store.scores.get(key), trial) for key, trial in list(own.items())[:3])
        if found := [
            score.seconds * len(trial.fits) / trial.seconds
            for score, trial in scores
            if score and score.device == "cpu"
        ]:
            paces[curve][is_fold][level] = median(found)
    return paces


def _is_timed(trial: Trial, pace: Pace) -> bool:
    return all(pace.get(bool(fold)) for fold in trial.fits)


def _pace_at(level: float, fold: Fold | None, pace: Pace) -> float:
    if known := sorted(pace.get(bool(fold), {}).items()):
        return float(np.interp(level, *np.transpose(known)))
    return (1 - 1 / fold.of) * _pace_at(level, None, pace) if fold else 1


def _piloted(
    trials: Sequence[Trial], cells: Mapping[str, Cell], pilots: Pilots
) -> Iterator[tuple[Curve, Pace]]:
    """Time each curve at its lowest, middle and highest level or, if it is short, at the middle."""
    curves: dict[Curve, list[Trial]] = defaultdict(list)
    for trial in filter(can_pilot, trials):
        curves[cells[trial.key].curve].append(trial)
    for curve, own in curves.items():
        own.sort(key=lambda trial: cells[trial.key].level)
        budget, middle = _PILOTS_SHARE * sum(trial.seconds for trial in own), own[len(own) // 2]
        if budget < _SHORTEST_PILOT / 2:
            continue
        picked = (own[0], own[-1], middle) if budget > 6 * _SHORTEST_PILOT else (middle,)
        by_level = {cells[trial.key].level: trial for trial in picked}
        pace: Pace = defaultdict(dict)
        for level, trial in by_level.items():
            seconds = np.clip(budget / len(by_level) / 2, _SHORTEST_PILOT, _LONGEST_PILOT)
            a_fit = trial.seconds / len(trial.fits)
            with suppress(ArithmeticError):  # A model that diverges is for the run to report.
                for is_fold, found in pilots.seconds(trial, seconds / a_fit).items():
                    pace[is_fold][level] = found / a_fit
        yield curve, pace


def _sizes(scans: Sequence[Scan], work: Work) -> dict[str, Part]:
    """Give the size of every set, by its key."""
    corpora = (x for s in scans for x in (s.corpus.train, s.corpus.test, s.corpus.filler) if x)
    sizes = {x.key: x for x in (*corpora, *(each.part for each in work.subsamples))}
    for each in (*work.spell_checked, *(x for wave in work.waves_of_sets for x in wave)):
        before = sizes[each.part.key]
        grown = {name: each.growth * getattr(before, name) for name in ("documents", "megabytes")}
        sizes[each.key] = before.model_copy(update=grown)
    return sizes


def _gb_of(trial: Trial) -> float:
    """Give what a fit takes, which is less than it asks for."""
    remedy_gb = trial.remedy.memory_gb(trial.size) if trial.remedy else 0
    asked = max(trial.model.needs(trial.size).memory_gb, remedy_gb)
    return _IDLE_GB + _USED_SHARE * (asked - _IDLE_GB)


def _slots(trial: Trial, allotted: Allotment) -> int:
    by_memory = allotted.gb_for_workers() / (trial.needs.memory_gb or 1)
    return max(1, int(min(allotted.cores / (trial.needs.cpus or 1), by_memory)))


def _requests_and_slots(
    trials: Sequence[Trial], allotted: Allotment
) -> tuple[dict[str, dict[str, float]], dict[str, int]]:
    return {x.key: {} for x in trials}, {x.key: _slots(x, allotted) for x in trials}


def _laid_out(bundles: Sequence[tuple[float, Trial]], allotted: Allotment) -> tuple[float, float]:
    """Start each bundle once there is room. Give the seconds to the last end, and the peak's GB."""
    now = peak = 0.0
    running: list[tuple[float, float, float]] = []  # its end, its share of the machine, its GB
    for seconds, trial in bundles:
        share = 1 / _slots(trial, allotted)
        while share + sum(each[1] for each in running) > 1 + 1e-9:
            now = heapq.heappop(running)[0]
        heapq.heappush(running, (now + seconds, share, _gb_of(trial)))
        peak = max(peak, sum(each[2] for each in running))
    return max(running)[0], peak
