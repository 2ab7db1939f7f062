"""`run --dry-run`: what a study would compute, and the cost. It keeps and downloads nothing."""

import time
from collections import Counter
from dataclasses import dataclass

from sweep.data.catalogue.fetching import to_fetch
from sweep.data.catalogue.locations import vectors_file
from sweep.data.inputs import Inputs
from sweep.engine.allotment import allotment
from sweep.grid.expand import expand, grid_of
from sweep.models.saved_models import saved_models
from sweep.privacy import private
from sweep.progress import Progress
from sweep.questions.run.estimate import Estimate, estimate
from sweep.questions.run.seeds import Round
from sweep.store.folder import Folder
from sweep.store.plans import CURVE_AXES
from sweep.study.loading import stored_study
from sweep.study.schema import Study
from trainables.model import Needs


@dataclass(frozen=True)
class CurveOutlook:
    """The cells that differ only in level and seed."""

    names: tuple[str, ...]
    cells: int
    to_run: int
    needs: Needs | None  # None while its data is still to be fetched
    encoder_needs: Needs | None = None


@dataclass(frozen=True)
class Outlook:
    curves: list[CurveOutlook]
    fits: int
    noised_sets: int
    to_fetch: list[str]
    axes: list[str]  # that each curve's names are on
    may_add: int  # the cells that a precision may ask for after these, at most
    estimate: Estimate  # of the cells to run


def dry_run(study: Study, folder: Folder, progress: Progress, cpus: int | None = None) -> Outlook:
    store, allotted, started = folder.store, allotment(cpus), time.process_time()
    with private():
        inputs = Inputs.scan(study, store, progress)
        reading_seconds = time.process_time() - started
        plan, work = expand(study, inputs.corpora, inputs.vectors, store)
    study = stored_study(plan.study)  # in which a train_size of all is a number
    now = Round.of(study, plan, work, store)
    plan, work = now.plan, now.work
    left = work.missing_from(store, saved_models(folder, plan))
    encoders: dict[object, Needs] = {each.encoder: each.needs for each in reversed(work.encodings)}
    of_trial = {x.key: (x.needs, encoders.get(x.model.sentence_encoder)) for x in work.trials}
    needs = {cell.curve: of_trial[cell.key] for cell in plan.cells}
    to_run = Counter(cell.curve for cell in left.cells_among(plan))
    to_come = (place for place in grid_of(study) if place.curve not in needs)  # of missing data
    curves = [
        CurveOutlook(curve, cells, to_run[curve], *needs.get(curve, (None, None)))
        for curve, cells in Counter(place.curve for place in (*plan.cells, *to_come)).items()
    ]
    axes = [axis for axis in next(grid_of(study)).axes if axis in CURVE_AXES]
    cost = estimate(
        inputs.scans,
        plan,
        work,
        left,
        store,
        allotted=allotted,
        reading_seconds=reading_seconds,
        progress=progress,
        new_vectors=[vectors_file(x) for x, k in inputs.vectors.items() if k not in store.vectors],
    )
    return Outlook(curves, left.fits, len(left.sets), to_fetch(study), axes, now.may_add, cost)
