"""`audit`: how dirty is this file, and how good is a model of it really?"""

from sweep.analysis.audit_figures import OutOfFold, after_fixes, figures_of
from sweep.analysis.results import Results
from sweep.commands.computing import mirroring, run_plan
from sweep.commands.workspace import Workspace
from sweep.errors import CellsFailed
from sweep.grid.expand import expand
from sweep.labels.audit_inputs import AuditInputs
from sweep.labels.forms import rank_suspects, top_suspects
from sweep.labels.signs import signs_of
from sweep.output.folder import Folder
from sweep.report.audit_page import write_audit_report
from sweep.store.audits import Audit
from sweep.study.audit_request import FINDER, AuditRequest


def run_audit(request: AuditRequest, workspace: Workspace) -> Audit:
    """Cross-validate models on the labels as given, and judge them by the rows that were checked.

    Raises `CellsFailed` if a model cannot be trained, since there are then no findings.
    """
    folder, progress = workspace.folder, workspace.progress
    inputs = AuditInputs.read(request, folder, progress)
    plan, work = expand(inputs.study, inputs.corpora, {}, folder.store)
    with folder.claimed():
        inputs.keep(folder)
        with mirroring(plan, workspace) as mirror:
            results = run_plan(plan, work, workspace, mirror)
            if results.unfinished:
                raise CellsFailed(f"{results.unfinished[0].cell.title} failed.")
            progress.stage("Writing the report")
            audit = _conclude(inputs, results, folder)
            folder.keep_audit(plan, audit)
            write_audit_report(audit, results, folder)
            progress.stage("Updating MLflow")
            mirror.finish(results, audit)
    return audit


def _conclude(inputs: AuditInputs, results: Results, folder: Folder) -> Audit:
    """Read the findings from the cells' predictions, and write the files that a person fills in."""
    given, *fixed = (
        OutOfFold.read(
            results.plan, name, file.usable["label"], inputs.request.models, folder.store
        )
        for name, file in inputs.versions.items()
    )
    data, finder = inputs.data, next(cell for cell in results.plan.cells if cell.model == FINDER)
    scored = folder.store.predictions(finder.score_keys, ["predicted", "label_score"])
    suspects = rank_suspects(data, scored.to_pandas().set_index("id"))
    signs = signs_of(data, given.predictions[inputs.request.models[0]])
    figures = figures_of(given, inputs.checked_rows, signs)
    if fixed:
        after = after_fixes(given, fixed[0], inputs.changes, inputs.checked_rows)
        figures = figures.model_copy(update={"after_fixes": after})
    return Audit(
        file=data.name,
        data=data.corpus.train.key,
        seed=inputs.answers.seed,
        sample=inputs.answers.sample,
        figures=figures,
        suspects=top_suspects(suspects),
        review_files=inputs.write_review_files(suspects),
    )
