"""`stress`: will the model that I have survive real input?"""

from sweep.analysis.results import Results
from sweep.analysis.stress.findings import StressFindings, analyse_stress
from sweep.commands.computing import mirroring, raise_for, run_plan
from sweep.commands.stress_inputs import StressInputs
from sweep.commands.workspace import Workspace
from sweep.output.folder import Folder
from sweep.report.stress.page import write_stress_report
from sweep.report.stress.result import StressResult
from sweep.study.stress_request import StressRequest


def run_stress(request: StressRequest, workspace: Workspace) -> StressResult:
    """Predict the file under each noise and level, then write the report and update MLflow.

    Raises `CellsFailed` if the model fails in any cell, since a gate must not pass then.
    """
    folder, progress = workspace.folder, workspace.progress
    inputs = StressInputs.read(request, workspace)
    with folder.claimed():
        inputs.file.ingest(folder.store)
        folder.begin_study(inputs.plan)
        with mirroring(inputs.plan, workspace) as mirror:
            results = run_plan(inputs.plan, inputs.work, workspace, mirror)
            progress.stage("Writing the report")
            found = conclude_stress(results, folder)
            progress.stage("Updating MLflow")
            mirror.finish(results, found)
    raise_for(results.unfinished)
    return StressResult(**vars(found), report=folder.report)


def conclude_stress(results: Results, folder: Folder) -> StressFindings | None:
    """Write the report. Give its findings, or None if a cell did not finish."""
    found = None if results.unfinished else analyse_stress(results, folder.store)
    write_stress_report(results, found, folder)
    return found
