"""An audit and a repair share a folder. After either, the other's page must not contradict it."""

from contextlib import suppress
from dataclasses import replace

from sweep.checking.links import BASIS
from sweep.checking.rounds import Checking
from sweep.errors import BadInput, CellsFailed
from sweep.progress import Silent
from sweep.running.workspace import Workspace
from sweep.tools.rebuild import write_report


def update_audit(checking: Checking, workspace: Workspace) -> None:
    """Repeat the folder's audit if it is behind. If that fails, its page says that it is."""
    plan = workspace.folder.earlier_plan("audit")
    if plan and plan.details.get(BASIS) != checking.answers.key:
        from sweep.questions.audit.stages import repeat_audit

        workspace.progress.stage("Updating the audit's report")
        with suppress(BadInput, CellsFailed):
            repeat_audit(plan, checking, replace(workspace, progress=Silent()))
    _write_again("audit", workspace)


def update_repair(checking: Checking, workspace: Workspace) -> None:
    """An audit replaces no model. So the repair's page only says whether it is behind."""
    _write_again("repair", workspace)


def _write_again(question: str, workspace: Workspace) -> None:
    if plan := workspace.folder.earlier_plan(question):
        with suppress(BadInput):  # its findings are withheld
            write_report(plan, workspace.folder)
