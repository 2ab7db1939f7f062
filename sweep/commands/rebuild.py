"""`report` and `sync`: the report and the MLflow runs, made again from the store alone."""

from pathlib import Path

from sweep.analysis.results import Results
from sweep.analysis.stress.findings import StressFindings
from sweep.analysis.study import analyse_study
from sweep.commands.stress import conclude_stress
from sweep.commands.workspace import Workspace
from sweep.errors import BadInput
from sweep.grid.corrections import corrected
from sweep.output.folder import Folder
from sweep.output.saved_models import saved_models
from sweep.report.audit.page import write_audit_report
from sweep.report.repair.page import write_repair_report
from sweep.report.study.page import write_study_report
from sweep.store.audits import Audit
from sweep.store.plans import Plan
from sweep.store.repairs import Repair
from sweep.tracking.mirror import Mirror

Findings = Audit | Repair | None  # a study's are made from its results each time


def rebuild_report(folder: Folder) -> list[Path]:
    """Write the folder's reports again, and give their paths."""
    contents = _contents(folder)
    with folder.claimed():
        for plan, findings in contents:
            _write_report(plan, findings, folder)
    return [folder.repair_report if isinstance(x, Repair) else folder.report for _, x in contents]


def rebuild_mirror(workspace: Workspace) -> Mirror:
    """Bring MLflow up to date. The mirror's `problem` says what went wrong, if anything did."""
    folder = workspace.folder
    contents = _contents(folder)
    with folder.claimed():
        for plan, findings in contents:
            with Mirror(workspace.tracker, folder, plan) as mirror:
                # The parent run holds the report.
                mirror.finish(*_write_report(plan, findings, folder))
            for note in mirror.notes:
                workspace.progress.note(note)
            if mirror.problem:
                break
    return mirror


def _contents(folder: Folder) -> list[tuple[Plan, Findings]]:
    """A folder holds a study, or else an audit, a repair or both."""
    contents: list[tuple[Plan, Findings]] = []
    if folder.earlier_plan() or not folder.has_repair:
        plan = corrected(folder.plan(), folder.store)
        contents.append((plan, folder.audit_of(plan) if plan.audit else None))
    if repair := folder.last_repair():
        contents.append((repair.plan, repair))
    elif folder.has_repair:
        raise BadInput(
            f"The stored findings of the repair in {folder.path} are damaged or missing. Run the "
            "same repair command again. It keeps your answers, and trains nothing anew."
        )
    return contents


def _write_report(
    plan: Plan, findings: Findings, folder: Folder
) -> tuple[Results, Findings | StressFindings]:
    """Give the results and the findings. Those of `stress` are not stored, and are made here."""
    results = Results.read(plan, folder.store, saved_models(folder, plan))
    if isinstance(findings, Repair):
        write_repair_report(findings, results, folder)
        return results, findings
    folder.remember_plan()
    if plan.stress:
        return results, conclude_stress(results, folder)
    if findings:
        write_audit_report(findings, results, folder)
    else:
        write_study_report(analyse_study(results, folder.store), folder)
    return results, findings
