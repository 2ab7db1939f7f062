"""Telling the user why results that the folder has are computed again."""

from collections.abc import Iterator

from sweep.grid.work import Work
from sweep.progress import Progress
from sweep.store.folder import Folder
from sweep.store.plans import Cell, Plan
from sweep.study.own.model import OwnModel
from sweep.study.own.noise import OwnNoise


def explain_recomputing(plan: Plan, work: Work, folder: Folder, progress: Progress) -> None:
    """Call this before the folder takes the new plan, since it compares that with the old one."""
    _warn_of_fitted_models(work, progress)
    if earlier := folder.earlier_plan(plan.question):
        _explain_our_changes(earlier, plan, progress)
        _explain_own_code(plan, work, folder, progress)


def _explain_our_changes(earlier: Plan, plan: Plan, progress: Progress) -> None:
    faults = (each.outdated for cell in earlier.cells for each in cell.evaluations)
    for fault in dict.fromkeys(filter(None, faults)):
        progress.note(f"Some stored results are computed again, since {fault}.")
    before = {cell.title: cell for cell in earlier.cells}
    risen = (
        kind
        for cell in plan.cells
        if (old := before.get(cell.title)) and old.parameters.items() <= cell.parameters.items()
        for kind, version in cell.versions.items()
        if old.versions.get(kind, 1) < version
    )
    for kind in dict.fromkeys(risen):
        progress.note(
            f"Cells with {kind} are computed again, since it has changed since their scores were "
            "stored: see the changelog. Those scores and their saved models are kept."
        )


def _warn_of_fitted_models(work: Work, progress: Progress) -> None:
    """Warn of each own model that comes fitted, since the work will fit it again."""
    for model in {id(trial.model): trial.model for trial in work.trials}.values():
        if isinstance(model, OwnModel) and model.is_already_fitted():
            progress.warn(model.refit_warning)


def _explain_own_code(plan: Plan, work: Work, folder: Folder, progress: Progress) -> None:
    models = {trial.key for trial in work.trials if isinstance(trial.model, OwnModel)}
    noises = {s.key for s in work.sets if any(isinstance(x.operation, OwnNoise) for x in s.steps)}
    changed: set[str] = set()
    for old, new in _cells_to_redo(plan, folder) if models or noises else ():
        if old.train_set == new.train_set and new.key in models:
            changed.add(new.model)
        elif old.train_set != new.train_set and new.train_set in noises:
            changed.add(new.noise)
    for name in sorted(changed):
        progress.note(
            f"{name} is computed again, because the stored results may come from other code. Its "
            "code, or a module that it imports, has changed or was not tracked at the time."
        )


def _cells_to_redo(plan: Plan, folder: Folder) -> Iterator[tuple[Cell, Cell]]:
    """Give the old and new form of each cell that has its data and settings, but a new key."""
    if not (earlier := folder.earlier_plan(plan.question)):
        return
    cells, stored = {cell.title: cell for cell in earlier.cells}, folder.store.scores.keys()
    for new in plan.cells:
        old = cells.get(new.title)
        if (
            old
            and old.key != new.key
            and old.parameters.items() <= new.parameters.items()
            and earlier.corpora[new.dataset].train == plan.corpora[new.dataset].train
            and earlier.spell_checked.get(new.dataset) == plan.spell_checked.get(new.dataset)
            and old.score_keys[0] in stored
            and new.score_keys[0] not in stored
        ):
            yield old, new
