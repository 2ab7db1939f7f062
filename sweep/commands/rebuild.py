"""`report` and `sync`: the report and the MLflow runs, made again from the store alone."""

from sweep.analysis.results import Results
from sweep.analysis.study import analyse_study
from sweep.commands.workspace import Workspace
from sweep.grid.corrections import corrected
from sweep.output.folder import Folder
from sweep.output.saved_models import saved_models
from sweep.report.audit_page import write_audit_report
from sweep.report.study_page import write_study_report
from sweep.store.plans import Plan
from sweep.tracking.mirror import Mirror


def rebuild_report(folder: Folder) -> None:
    plan = corrected(folder.plan(), folder.store)
    with folder.claimed():
        _write_report(plan, folder)


def rebuild_mirror(workspace: Workspace) -> Mirror:
    """Bring MLflow up to date. The mirror's `problem` says what went wrong, if anything did."""
    folder = workspace.folder
    plan = corrected(folder.plan(), folder.store)
    with folder.claimed(), Mirror(workspace.tracker, folder, plan) as mirror:
        results = _write_report(plan, folder)  # the study's own run holds the report
        mirror.finish(results, folder.audit_of(plan) if plan.audit else None)
    for note in mirror.notes:
        workspace.progress.note(note)
    return mirror


def _write_report(plan: Plan, folder: Folder) -> Results:
    folder.remember_plan()
    results = Results.read(plan, folder.store, saved_models(folder, plan))
    if plan.audit:
        write_audit_report(folder.audit_of(plan), results, folder)
    else:
        write_study_report(analyse_study(results, folder.store), folder)
    return results
