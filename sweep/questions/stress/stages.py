"""`stress`: will the model that I have survive real input?"""

from sweep.questions.stress.findings import StressFindings, analyse_stress
from sweep.questions.stress.hardening import HARDENING
from sweep.questions.stress.inputs import StressInputs
from sweep.questions.stress.page import StressResult, write_stress_report
from sweep.questions.stress.request import StressRequest
from sweep.questions.stress.sentences import answer
from sweep.results.cells import Results
from sweep.running.plan import mirroring, raise_for, run_plan
from sweep.running.recomputing import explain_recomputing
from sweep.running.workspace import Workspace
from sweep.store.folder import Folder
from sweep.tracking.run import Conclusion, Metric


def run_stress(request: StressRequest, workspace: Workspace) -> StressResult:
    """Predict the file under each noise and level, then write the report and update MLflow.

    Raises `CellsFailed` if the model fails in any cell, since a gate must not pass then.
    """
    folder, progress = workspace.folder, workspace.progress
    inputs = StressInputs.read(request, workspace)
    with workspace.claimed(HARDENING):
        inputs.file.ingest(folder.store)
        explain_recomputing(inputs.plan, inputs.work, folder, progress)
        folder.begin_study(inputs.plan)
        with mirroring(inputs.plan, workspace) as mirror:
            results = run_plan(inputs.plan, inputs.work, workspace, mirror)
            progress.stage("Writing the report")
            found = _write_report(results, folder)
            progress.stage("Updating MLflow")
            mirror.finish(results, _conclusion(found, folder))
    raise_for(results.unfinished)
    return StressResult(**vars(found), report=folder.report)


def conclude(results: Results, folder: Folder) -> Conclusion:
    """Write the report again from stored results."""
    return _conclusion(_write_report(results, folder), folder)


def _write_report(results: Results, folder: Folder) -> StressFindings | None:
    """Write the report. Give its findings, or None if a cell did not finish."""
    found = None if results.unfinished else analyse_stress(results, folder.store)
    write_stress_report(results, found, folder)
    return found


def _conclusion(found: StressFindings | None, folder: Folder) -> Conclusion:
    files = (folder.report, folder.study, folder.results)
    if not found:
        return Conclusion(files)
    worst = found.damages[0]
    params = {"noise": worst.noise, "level": worst.level, "passed": found.passed}
    return Conclusion(
        files,
        params | found.test.model_dump(exclude={"noise_warnings", "retraining"}),
        {"accuracy": found.accuracy, "macro_f1": found.macro_f1, "drop": worst.drop},
        {key: Metric("noisy/changed", share) for key, share in found.changed.items()},
        sentences=answer(found),
    )
