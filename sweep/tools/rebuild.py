"""`report` and `sync`: the report and the MLflow runs, made again from the store alone."""

from importlib import import_module
from pathlib import Path

from sweep.errors import BadInput
from sweep.models.saved_models import saved_models
from sweep.results.cells import Results
from sweep.running.workspace import Workspace
from sweep.store.folder import Folder, InUse
from sweep.store.plans import Plan
from sweep.tracking.mirror import Mirror
from sweep.tracking.run import Conclusion


def rebuild_report(folder: Folder) -> list[Path]:
    """Write the folder's reports again, and give their paths. A study may still be running."""
    plans = _plans(folder)
    try:
        with folder.claimed():
            return [write_report(plan, folder)[1].files[0] for plan in plans]
    except InUse:
        if folder.questions != ["run"]:  # the other questions have no findings until they end
            raise
    results, conclusion = write_report(plans[0], folder)
    [plan] = folder.plans()
    now = Results.read(plan, folder.store, {})
    has_ended = not any(cell.status == "missing" for cell in now.cells)
    if has_ended and len(now.scores) != len(results.scores):  # ours may have replaced the last one
        write_report(plan, folder)
    return [conclusion.files[0]]


def rebuild_mirror(workspace: Workspace) -> Mirror:
    """Bring MLflow up to date. The mirror's `problem` says what went wrong, if anything did."""
    folder = workspace.folder
    plans = _plans(folder)
    with folder.claimed():
        for plan in plans:
            with Mirror(workspace.tracker, folder, plan) as mirror:
                mirror.finish(*write_report(plan, folder))  # the parent run holds the report
            for note in mirror.notes:
                workspace.progress.note(note)
            if mirror.problem:
                break
    return mirror


def _plans(folder: Folder) -> list[Plan]:
    """A new folder takes the latest study of its store."""
    if not folder.questions:
        folder.choose_study(None)
    return folder.plans()


def write_report(plan: Plan, folder: Folder) -> tuple[Results, Conclusion]:
    """Each question has a function `conclude`, which writes its report from the results."""
    faults = [each.outdated for cell in plan.cells for each in cell.evaluations if each.outdated]
    if faults and plan.details:  # which hold findings that were drawn from all its cells
        raise BadInput(
            f"The findings of {plan.question} in {folder.path} are withheld, since {faults[0]}. "
            f"Run {plan.question} again."
        )
    results = Results.read(plan, folder.store, saved_models(folder, plan))
    question = import_module(f"sweep.questions.{plan.question}.stages")
    return results, question.conclude(results, folder)
