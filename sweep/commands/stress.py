"""`stress`: will the model that I have survive real input?"""

from dataclasses import dataclass
from pathlib import Path

from sweep.analysis.results import Results
from sweep.analysis.stress.findings import StressFindings, analyse_stress
from sweep.commands.computing import mirroring, raise_for, run_plan
from sweep.commands.stress_inputs import StressInputs
from sweep.commands.workspace import Workspace
from sweep.output.folder import Folder
from sweep.report.stress.page import notebook_html, write_stress_report
from sweep.report.stress.sentences import sentences, verdict, warnings
from sweep.study.stress_request import StressRequest


@dataclass(frozen=True, repr=False)
class StressResult(StressFindings):
    """What `sweep.stress` gives. A notebook shows its findings and its ranking of the noises.

    A share has an `estimate`, and the `low` and `high` end of its 95% interval.

    Attributes:
        accuracy: The share of untouched texts that the model has right, or None without labels.
        damages: One for each noise and level, the largest drop first. Each has `noise`, `level`,
            the measured `rates`, and the shares `accuracy`, `drop` and `changed`.
        is_clear: Whether the largest drop is above 0, allowing for its having been picked.
        classes: What the noise of the largest drop does to each class.
        edits: The smallest edits that changed a prediction.
        table: The rows of `results.csv`.
        report: The path of `report.html`.
    """

    report: Path

    def __repr__(self) -> str:
        return "\n".join(filter(None, [*warnings(self), *sentences(self), verdict(self)]))

    def _repr_html_(self) -> str:
        return notebook_html(self)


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
