"""`run`: what would noise do? The function's lines are the stages that a row passes through."""

from sweep.analysis.study import StudyAnalysis, analyse_study
from sweep.commands.computing import explain_corrections, mirroring, run_plan
from sweep.commands.own_code_notes import explain_own_code
from sweep.commands.workspace import Workspace
from sweep.data.inputs import Inputs
from sweep.grid.expand import expand
from sweep.report.study.page import write_study_report
from sweep.study.schema import Study


def run_study(study: Study, workspace: Workspace) -> StudyAnalysis:
    """Compute the cells that the store lacks, then write the report and update MLflow."""
    folder, store, progress = workspace.folder, workspace.folder.store, workspace.progress
    inputs = Inputs.fetch_and_scan(study, store, progress)
    plan, work = expand(study, inputs.corpora, inputs.vectors, store)
    with folder.claimed():
        inputs.ingest(store, progress)
        explain_corrections(plan, workspace)
        explain_own_code(plan, work, folder, progress)
        folder.begin_study(plan)
        with mirroring(plan, workspace) as mirror:
            results = run_plan(plan, work, workspace, mirror)
            progress.stage("Writing the report")
            analysis = analyse_study(results, store)
            write_study_report(analysis, folder)
            progress.stage("Updating MLflow")
            mirror.finish(results)
    return analysis
