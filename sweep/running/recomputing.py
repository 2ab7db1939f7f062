"""Telling the user why results that the folder has are computed again."""

from collections.abc import Iterator

from sweep.grid.work import Work
from sweep.progress import Progress
from sweep.store.folder import Folder
from sweep.store.plans import Cell, Plan
from sweep.study.own.home import Home
from sweep.study.own.units import OwnModel, OwnNoise, OwnRemedy


def explain_recomputing(plan: Plan, work: Work, folder: Folder, progress: Progress) -> None:
    """Call this before the folder takes the new plan, since it compares that with the old one."""
    _warn_of_fitted_models(work, progress)
    if earlier := folder.earlier_plan(plan.question):
        _explain_our_changes(earlier, plan, folder, progress)
        _explain_own_code(earlier, plan, work, progress)


def _explain_our_changes(earlier: Plan, plan: Plan, folder: Folder, progress: Progress) -> None:
    faults = (each.outdated for cell in earlier.cells for each in cell.evaluations)
    for fault in dict.fromkeys(filter(None, faults)):
        progress.note(f"Some stored results are computed again, since {fault}.")
    before, stored = {cell.title: cell for cell in earlier.cells}, folder.store.scores.keys()
    risen = (
        kind
        for cell in plan.cells
        if (old := before.get(cell.title)) and _has_settings_of(old, cell)
        for kind, version in cell.versions.items()
        if old.versions.get(kind, 1) < version and not stored.issuperset(cell.score_keys)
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


def _explain_own_code(earlier: Plan, plan: Plan, work: Work, progress: Progress) -> None:
    before, reasons = {cell.title: cell for cell in earlier.cells}, {}
    for cell, name, home in _own_code_in(plan, work):
        old = before.get(cell.title)
        if home.changes:
            others = f" and {len(home.changes) - 3} more" * (len(home.changes) > 3)
            verb = "have" if len(home.changes) > 1 else "has"
            reasons[name] = f"{', '.join(home.changes[:3])}{others} {verb} changed"
        elif (
            home.changes is None
            and old
            and _has_settings_of(old, cell)
            and old.score_keys != cell.score_keys
        ):
            reasons[name] = "the store has no record of the files and packages that it used"
    for name, reason in reasons.items():
        progress.note(f"{name} is computed again, because {reason}.")


def _has_settings_of(old: Cell, new: Cell) -> bool:
    """Compare them as they are stored, since a tuple comes back from the store as a list."""
    return old.parameters.items() <= new.model_dump(mode="json")["parameters"].items()


def _own_code_in(plan: Plan, work: Work) -> Iterator[tuple[Cell, str, Home]]:
    """Give each use of own code by a cell, with the name that the study has for that code."""
    trials, sets = {x.key: x for x in work.trials}, {x.key: x for x in work.sets}
    for cell in plan.cells:
        model, remedy = (trial := trials.get(cell.key)) and trial.model, trial and trial.remedy
        if isinstance(model, OwnModel):
            yield cell, cell.model, model.home
        if isinstance(remedy, OwnRemedy):
            yield cell, str(cell.remedy), remedy.code.home
        for step in (step for each in (trial.defended[1:] if trial else ()) for step in each.steps):
            if isinstance(step.operation, OwnNoise):
                yield cell, str(cell.remedy), step.operation.code.home
        for key in sets.keys() & {cell.train_set, *(each.test_set for each in cell.evaluations)}:
            for step in sets[key].steps:
                if isinstance(step.operation, OwnNoise):
                    yield cell, cell.noise, step.operation.code.home
