"""`run`: what would noise do? The function's lines are the stages that a row passes through."""

from sweep.data.inputs import Inputs
from sweep.grid.expand import expand
from sweep.questions.run.page import CSV_FILES, study_files, write_study_report
from sweep.questions.run.result import StudyResult, analyse_study
from sweep.questions.run.seeds import rounds_of
from sweep.results.cells import Results
from sweep.running.plan import mirroring, run_rounds
from sweep.running.recomputing import explain_recomputing
from sweep.running.workspace import Workspace
from sweep.store.folder import Folder
from sweep.study.schema import Study
from sweep.tracking.run import Conclusion


def run_study(study: Study, workspace: Workspace) -> StudyResult:
    """Compute the cells that the store lacks, then write the report and update MLflow."""
    folder, store, progress = workspace.folder, workspace.folder.store, workspace.progress
    folder.require_only("run")
    inputs = Inputs.fetch_and_scan(study, store, progress)
    plan, work = expand(study, inputs.corpora, inputs.vectors, store)
    with folder.claimed(*CSV_FILES):
        inputs.ingest(store, progress)
        explain_recomputing(plan, work, folder, progress)
        with mirroring(plan, workspace) as mirror:
            results = run_rounds(rounds_of(study, plan, work, folder, progress), workspace, mirror)
            progress.stage("Writing the report")
            analysis = analyse_study(results, store)
            write_study_report(analysis, folder)
            progress.stage("Updating MLflow")
            mirror.finish(results, _conclusion(folder))
    return StudyResult(folder.report, analysis)


def conclude(results: Results, folder: Folder) -> Conclusion:
    """Write the report again from stored results."""
    write_study_report(analyse_study(results, folder.store), folder)
    return _conclusion(folder)


def _conclusion(folder: Folder) -> Conclusion:
    return Conclusion(study_files(folder))
