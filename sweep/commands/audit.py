"""`audit`: how dirty is this file, and how good is a model of it really?"""

import pandas as pd

from sweep.analysis.audit_figures import OutOfFold, after_fixes, figures_of
from sweep.analysis.results import Results
from sweep.commands.computing import mirroring, raise_for, run_plan
from sweep.commands.own_code_notes import explain_own_code
from sweep.commands.workspace import Workspace
from sweep.grid.expand import expand
from sweep.labels.answers import as_series
from sweep.labels.audit_inputs import AuditInputs
from sweep.labels.forms import check, rank_suspects, top_suspects
from sweep.labels.signs import signs_of
from sweep.output.folder import Folder
from sweep.report.audit.page import write_audit_report
from sweep.report.audit.result import AuditResult
from sweep.report.files_to_review import write_audit_files
from sweep.store.audits import Audit, Figures
from sweep.study.audit_request import FINDER, AuditRequest


def run_audit(request: AuditRequest, workspace: Workspace) -> AuditResult:
    """Cross-validate models on the labels as given, and judge them by the rows that were checked.

    Raises `CellsFailed` if a model cannot be trained, since there are then no findings.
    """
    folder, progress = workspace.folder, workspace.progress
    inputs = AuditInputs.read(request, folder, progress)
    plan, work = expand(inputs.study, inputs.corpora, {}, folder.store)
    with folder.claimed():
        inputs.keep(folder)
        explain_own_code(plan, work, folder, progress)
        with mirroring(plan, workspace) as mirror:
            results = run_plan(plan, work, workspace, mirror)
            raise_for(results.unfinished)
            progress.stage("Writing the report")
            suspects = _suspects(inputs, results, folder)
            audit = _conclude(inputs, results, suspects, folder)
            folder.keep_audit(plan, audit)
            write_audit_report(audit, results, folder)
            progress.stage("Updating MLflow")
            mirror.finish(results, audit)
    return AuditResult(check(inputs.data, inputs.answers), suspects, folder.report, audit)


def _suspects(inputs: AuditInputs, results: Results, folder: Folder) -> pd.DataFrame:
    finder = next(cell for cell in results.plan.cells if cell.model == FINDER)
    scores = folder.store.predictions_by_row(finder.score_keys, "predicted", "label_score")
    return rank_suspects(inputs.data, scores.loc[inputs.data.audited_rows])


def _conclude(
    inputs: AuditInputs, results: Results, suspects: pd.DataFrame, folder: Folder
) -> Audit:
    """Read the findings from the cells' predictions, and write the files that a person fills in."""
    data, answers = inputs.data, inputs.answers
    return Audit(
        file=data.name,
        data=answers.data,
        seed=answers.seed,
        draw=answers.draw,
        sample=answers.sample,
        figures=_figures(inputs, results, folder),
        suspects=top_suspects(suspects),
        review_files=write_audit_files(inputs, suspects),
    )


def _figures(inputs: AuditInputs, results: Results, folder: Folder) -> Figures:
    data, checked = inputs.data, inputs.checked_rows
    given, *fixed = (
        OutOfFold.read(results.plan, name, file.usable["label"], inputs.models, folder.store)
        for name, file in inputs.versions.items()
    )
    signs = signs_of(data, given.predictions[inputs.models[0]])
    given, after = given.of_rows(data.audited_rows), None
    if fixed:
        with_fixes = fixed[0].of_rows(fixed[0].labels.index.difference(data.answered))
        fixes = as_series(inputs.answers.fixes)
        after = after_fixes(given, with_fixes, fixes, inputs.changes, checked)
    figures = figures_of(given, inputs.prediction_columns, checked, signs)
    return figures.model_copy(update={"after_fixes": after, "left_out": len(data.answered) or None})
