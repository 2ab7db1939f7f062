"""`run`: what would noise do? The function's lines are the stages that a row passes through."""

from collections import defaultdict

from sweep.data.inputs import Inputs
from sweep.grid.expand import expand
from sweep.questions.run.findings.two_noises import Transfer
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

    def curve(dataset: str, noise: str, line: str, model: str) -> dict[float, float]:
        place = f"{dataset}, {noise}" if len(analysis.datasets) > 1 else noise
        return scores[place, f"{line} {analysis.datasets[dataset].metric.words}", model]

    for point in analysis.points:
        for line, estimate in point.scores.items():
            if estimate:
                curve(point.dataset, point.noise, line, point.model)[point.level] = estimate.mean
    for dataset, transfers in analysis.found(Transfer).items():
        for each in transfers:
            for noise, own in each.curves.items():
                curve(dataset, f"test {noise}", "noisy", each.model).update(own)
    curves = [Curve(*names, own) for names, own in scores.items()]
    return Conclusion(study_files(folder), sentences=analysis.opening, curves=curves)
