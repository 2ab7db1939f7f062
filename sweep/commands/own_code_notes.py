"""What a user must be told about their own models and noise, before anything is computed."""

from collections.abc import Iterator

from sweep.errors import BadInput
from sweep.grid.work import Work
from sweep.output.folder import Folder
from sweep.progress import Progress
from sweep.store.plans import Cell, Plan
from sweep.study.own.model import OwnModel
from sweep.study.own.noise import OwnNoise


def warn_of_fitted_models(work: Work, progress: Progress) -> None:
    """Warn of each own model that comes fitted, since the work will fit it again."""
    for model in {id(trial.model): trial.model for trial in work.trials}.values():
        if isinstance(model, OwnModel) and model.is_already_fitted():
            progress.warn(model.refit_warning)


def explain_own_code(plan: Plan, work: Work, folder: Folder, progress: Progress) -> None:
    """Call this before the folder takes the new plan, since it compares that with the old one."""
    warn_of_fitted_models(work, progress)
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
    try:
        earlier = folder.plan()
    except BadInput:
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
