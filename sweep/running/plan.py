"""The stages that all commands share: noised sets, fits and scores, mirrored to MLflow."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from sweep.engine.choice import InProcess, engine_for
from sweep.engine.interface import Engine
from sweep.errors import CellsFailed
from sweep.grid.subsample import store_subsamples
from sweep.grid.work import NoisedSet, Trial, Work
from sweep.models.existing.model import copy_to_store
from sweep.models.saved_models import collect_models, saved_models
from sweep.progress import Progress
from sweep.results.cells import CellResult, Results
from sweep.running.workspace import Workspace
from sweep.store.plans import Cell, Plan
from sweep.store.records import Failure
from sweep.store.store import Store
from sweep.tasks.encoding import encoding_jobs
from sweep.tasks.noise_sets import injections_for
from sweep.tracking.mirror import Mirror
from sweep.wording import counted, for_shell

# The fits that seem longest run first, so those that remain tend to outlast their estimates. Each
# fit therefore also counts for this share of the mean fit.
_EVEN_SHARE = 0.1


@contextmanager
def mirroring(plan: Plan, workspace: Workspace) -> Iterator[Mirror]:
    """Keep MLflow up to date during a `with`, and warn at its end if that failed."""
    with Mirror(workspace.tracker, workspace.folder, plan) as mirror:
        yield mirror
    for note in mirror.notes:
        workspace.progress.note(note)
    to = workspace.tracker.destination
    if mirror.address and to.uri and to.uri.startswith("http") and "@" not in to.uri:
        address = f"{to.uri.rstrip('/')}/{mirror.address}"
        workspace.progress.note(f"MLflow shows the results at {address}")
    if mirror.problem:
        words = ["noisesweep", "sync", workspace.folder.path]
        if to.uri:  # which is not shown if it may hold a password
            words += ["--tracking-uri", "URI" if "@" in to.uri else to.uri]
        again = " ".join(for_shell(str(each)) for each in words) + " --send-texts" * to.send_texts
        workspace.progress.warn(f"{mirror.problem}\nNo result is lost. To try again: {again}")


def run_plan(
    plan: Plan, work: Work, workspace: Workspace, mirror: Mirror, stage: str = "Training"
) -> Results:
    """Compute the cells that the store lacks, and read the results of all of them.

    `stage` is what the progress display calls the fits.
    """
    return run_rounds([(plan, work)], workspace, mirror, stage)


def run_rounds(
    rounds: Iterable[tuple[Plan, Work]],
    workspace: Workspace,
    mirror: Mirror,
    stage: str = "Training",
) -> Results:
    """Run plans in turn, and read the results of the last. Ray is started at most once."""
    folder, store, progress = workspace.folder, workspace.folder.store, workspace.progress
    store.create()
    with ExitStack() as running:
        engine: Engine | None = None
        for plan, work in rounds:
            _discard_damaged_scores(plan, store, progress)
            collect_models(folder, plan)  # of a run that was cut short
            left = work.missing_from(store, saved_models(folder, plan))
            counter = CellCounter(plan, left, progress)
            progress.note(counter.outlook)
            if not left.trials:
                continue
            folder.begin(plan)
            if not engine or isinstance(engine, InProcess):
                engine = running.enter_context(
                    engine_for(
                        left.workload, workspace.address, progress, folder.log, workspace.cpus
                    )
                )
            recorder = _Recorder(store, counter, mirror, workspace.heartbeat.running)
            _compute(left, engine, progress, recorder, stage)
            collect_models(folder, plan)
    return Results.read(plan, store, saved_models(folder, plan))


def raise_for(unfinished: Sequence[CellResult]) -> None:
    """Raise `CellsFailed` for the first of these cells, if there is one."""
    if unfinished:
        raise CellsFailed(f"{unfinished[0].cell.title} failed: {unfinished[0].error}")


def _discard_damaged_scores(plan: Plan, store: Store, progress: Progress) -> None:
    damaged = store.damaged_scores(key for cell in plan.cells for key in cell.score_keys)
    if damaged:
        progress.note(f"Computing {counted(len(damaged), 'damaged score file')} again.")
    for key in damaged:
        store.scores.discard(key)


class CellCounter:
    """Counts the cells that are done, failed and left, for the progress display."""

    def __init__(self, plan: Plan, left: Work, progress: Progress) -> None:
        self._fits, self._progress = left.fits - len(left.existing_models), progress
        self._trains = not all(cell.parameters["model.kind"] == "existing" for cell in plan.cells)
        # Audits and repairs have no noise and one seed, and their users need no word of cells.
        self._is_grid = len({cell.seed for cell in plan.cells}) > 1 or any(
            "noise.kind" in cell.parameters or cell.settings for cell in plan.cells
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


@dataclass(frozen=True)
class _Recorder:
    """Passes the engine's news of each trial on to the store, the terminal and MLflow."""

    store: Store
    counter: CellCounter
    mirror: Mirror
    running: dict[str, str]  # as `Heartbeat` has it

    def started(self, trial: Trial) -> None:
        self.running[trial.key] = self.counter.cells_of(trial)[0].title

    def fitted(self, trial: Trial) -> None:
        self.counter.fitted(trial)

    def ended(self, trial: Trial, failure: Failure | None) -> None:
        if failure:
            self.store.failures[trial.key] = failure
        self.running.pop(trial.key, None)
        self.counter.ended(trial, failure)
        for cell in self.counter.cells_of(trial):
            self.mirror.update(cell)


def _compute(
    work: Work, engine: Engine, progress: Progress, recorder: _Recorder, stage: str
) -> None:
    store, counter = recorder.store, recorder.counter
    needs = {counter.cells_of(trial)[0].title: trial.needs for trial in work.trials}
    needs |= {f"The encoder {each.encoder.name}": each.needs for each in work.encodings}
    engine.check(store.root, needs)
    for location in {model.location for model in work.existing_models}:
        copy_to_store(location, store)

    def inject(name: str, sets: Sequence[NoisedSet]) -> None:
        if injections := injections_for(sets, store):
            shards = sum(len(each.jobs) for each in injections)
            progress.follow(name, engine.inject(injections), shards)

    inject("Spell-checking", work.spell_checked)
    if work.subsamples:
        drawing = store_subsamples(work.subsamples, store)
        progress.follow("Drawing training rows", drawing, len(work.subsamples))
    for wave, sets in enumerate(work.waves_of_sets):
        inject("Applying defences" if wave else "Injecting noise", sets)
    if work.vectors:
        learning = engine.learn_vectors(work.vectors, store)
        progress.follow("Learning word vectors", learning, len(work.vectors))
    if jobs := encoding_jobs(work.encodings, store):
        name = f"Encoding {counted(sum(len(job.rows) for job in jobs), 'text')}"
        progress.follow(name, engine.encode(jobs, store), len(jobs))
    for key in store.failures.keys() & {trial.key for trial in work.trials}:
        store.failures.discard(key)
    counter.start(stage)
    engine.run_trials(work.trials, store, recorder)
