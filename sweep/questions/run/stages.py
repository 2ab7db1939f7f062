"""`run`: what would noise do? The function's lines are the stages that a row passes through."""

from collections import defaultdict

from sweep.data.inputs import Inputs
from sweep.grid.expand import expand
from sweep.questions.run.page import CSV_FILES, study_files, write_study_report
from sweep.questions.run.result import StudyAnalysis, StudyResult, analyse_study
from sweep.questions.run.seeds import rounds_of
from sweep.results.cells import Results
from sweep.running.compiling import compiling_ahead
from sweep.running.heartbeat import reporting_meanwhile
from sweep.running.plan import mirroring, run_rounds
from sweep.running.recomputing import explain_recomputing
from sweep.running.workspace import Workspace
from sweep.store.folder import Folder
from sweep.study.schema import Study
from sweep.tracking.run import Conclusion, Curve


def run_study(study: Study, workspace: Workspace) -> StudyResult:
    """Compute the cells that the store lacks, then write the report and update MLflow."""
    folder, store, progress = workspace.folder, workspace.folder.store, workspace.progress
    folder.require_only("run")
    with compiling_ahead({each.kind for each in (*study.noise, *study.models)}, workspace.cpus):
        inputs = Inputs.fetch_and_scan(study, store, progress)
        plan, work = expand(study, inputs.corpora, inputs.vectors, store)
        with workspace.claimed(*CSV_FILES):
            inputs.ingest(store, progress)
            explain_recomputing(plan, work, folder, progress)
            with mirroring(plan, workspace) as mirror:
                with reporting_meanwhile(folder):
                    rounds = rounds_of(study, plan, work, folder, progress)
                    results = run_rounds(rounds, workspace, mirror)
                progress.stage("Writing the report")
                analysis = analyse_study(results, store)
                write_study_report(analysis, folder)
                progress.stage("Updating MLflow")
                mirror.finish(results, _conclusion(analysis, folder))
    return StudyResult(folder.report, analysis)


def conclude(results: Results, folder: Folder) -> Conclusion:
    """Write the report again from stored results."""
    write_study_report(analysis := analyse_study(results, folder.store), folder)
    return _conclusion(analysis, folder)


def _conclusion(analysis: StudyAnalysis, folder: Folder) -> Conclusion:
    scores: dict[tuple[str, str, str], dict[float, float]] = defaultdict(dict)
    for point in analysis.points:
        place = f"{point.dataset}, {point.noise}" if len(analysis.datasets) > 1 else point.noise
        metric = analysis.datasets[point.dataset].metric.words
        for line, estimate in point.scores.items():
            if estimate:
                scores[place, f"{line} {metric}", point.model][point.level] = estimate.mean
    curves = [Curve(*names, own) for names, own in scores.items()]
    return Conclusion(study_files(folder), sentences=analysis.opening, curves=curves)
