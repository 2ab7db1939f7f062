"""Pilot fits: a study's own trials on a sample of their rows, in a temporary store."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa

from sweep.data.corpus.index import sample
from sweep.data.corpus.ingest import ingest
from sweep.data.corpus.scan import Scan
from sweep.data.spelling.operation import SpellCheck
from sweep.engine.choice import InProcess
from sweep.grid.subsample import Subsample, store_subsamples
from sweep.grid.work import Fold, NoisedSet, ScoringJob, Trial, Work
from sweep.store.keys import key_of
from sweep.store.records import DocumentSet, Part
from sweep.store.store import Store
from sweep.study.own.units import OwnNoise
from sweep.tasks.fitting import Fitter
from sweep.tasks.noise_sets import injections_for

_MOST_ROWS = 60_000
_FEWEST_ROWS = 200  # for the fit that loads libraries and kernels, and is not timed
# A row costs more among many, whose words' weights outgrow the processor's caches. On 4,000 to
# 500,000 film reviews, it took about 4% longer with each doubling.
_CROWDING = 0.06


def can_pilot(trial: Trial) -> bool:
    """Users' code could end this process, and a pretrained model might have to be downloaded."""
    return not (trial.has_own_code or trial.model.needs_vectors or hasattr(trial.model, "encoder"))


class Pilots:
    """Reads the study's store, and writes only to `scratch`."""

    def __init__(self, scans: Sequence[Scan], work: Work, store: Store, scratch: Store) -> None:
        self._store, self._scratch = store, scratch
        self._sets = {each.key: each for each in (*work.spell_checked, *work.sets)}
        self._subsamples = {each.part.key: each for each in work.subsamples}
        self._parts = {x.key: (x, s) for s in scans for x in (s.corpus.train, s.corpus.test)}
        self._warm: set[object] = set()

    def seconds(self, trial: Trial, share: float) -> dict[bool, float]:
        """Give the CPU time of one of a trial's fits, by whether that leaves out a fold."""
        rows = trial.size.documents
        if (method := (trial.model.kind, type(trial.remedy))) not in self._warm:
            self._warm.add(method)
            self._timed(trial, min(1, _FEWEST_ROWS / rows))
        return self._timed(trial, min(1, max(share, _FEWEST_ROWS / rows), _MOST_ROWS / rows))

    def _timed(self, trial: Trial, share: float) -> dict[bool, float]:
        model: Any = trial.model
        if hasattr(model, "default_epochs"):  # or the fewer rows would get more
            model = replace(
                model, epochs=model.epochs or model.default_epochs(trial.size.documents)
            )
        tested = [self._small(str(each.on), share) for each in trial.fits.get(None, ())]
        folds = [Fold(0, fold.of, grouped=False) for fold in trial.fits if fold][:1]
        places: list[str | Fold] = [*(each.key for each in tested), *folds]
        small = replace(
            trial,
            model=model,
            vectors=None,
            train_set=self._small(trial.train_set, share).key,
            redrawn=trial.redrawn and self._small(trial.redrawn.key, share),
            defended=tuple(self._small(each.key, share) for each in trial.defended),
            needs=replace(trial.needs, cpus=1),
            scorings=tuple(ScoringJob(key_of(time.time_ns(), str(on)), on) for on in places),
            card=None,
        )

        def by_formula(part: float) -> float:
            size = trial.size.times(part)
            return model.needs(size).seconds + (trial.remedy.seconds(size) if trial.remedy else 0)

        scale = by_formula(1) / by_formula(share) / share**_CROWDING
        found, started = {}, time.process_time()
        for fold, _ in zip(small.fits, Fitter(self._scratch).fits(small, "cpu"), strict=True):
            found[bool(fold)] = (time.process_time() - started) * scale
            started = time.process_time()
        return found

    def _small(self, key: str, share: float) -> NoisedSet:
        """Store what this set's noise makes of a share of its rows."""
        if noised := self._sets.get(key):
            steps = (x for x in noised.steps if not isinstance(x.operation, SpellCheck | OwnNoise))
            small = self._small(noised.part.key, share).then(tuple(steps), noised.seed)
            if small.key not in self._scratch.sets:
                list(InProcess().inject(injections_for([small], self._scratch)))
            return small
        if subsample := self._subsamples.get(key):
            return self._small(subsample.of.key, share * subsample.size / subsample.of.documents)
        part, scan = self._parts[key]
        if key not in self._scratch.sets:
            self._copy_some(scan)
        drawn = Subsample(part, math.ceil(share * part.documents), seed=0)
        if drawn.part.key not in self._scratch.sets:
            list(store_subsamples([drawn], self._scratch))
        return NoisedSet(scan.corpus, drawn.part, (), seed=0)

    def _copy_some(self, scan: Scan) -> None:
        """Put a sample of each of a corpus's parts under that part's key."""
        if scan.to_store:
            chosen = tuple(replace(x, rows=sample(x.rows, _MOST_ROWS)) for x in scan.to_store)
            ingest(replace(scan, to_store=chosen), self._scratch)
            return
        for part in filter(None, (scan.corpus.train, scan.corpus.test, scan.corpus.filler)):
            table = self._some_stored(part)
            self._scratch.sets.shard(part.key, 0).write_table(table)
            self._scratch.sets[part.key] = DocumentSet(shards=1, documents=len(table))

    def _some_stored(self, part: Part) -> pa.Table:
        numbers = range(self._store.sets[part.key].shards)
        shards = (self._store.sets.shard(part.key, number).read_table() for number in numbers)
        share = _MOST_ROWS / part.documents
        return pa.concat_tables(
            x.take(sample(x.select(["id"]).to_pandas(), math.ceil(share * len(x))).index.to_numpy())
            for x in shards
        )
