"""`audit`: how dirty is this file, and how good is a model of it really?"""

from dataclasses import replace

import pandas as pd

from sweep.checking import forms
from sweep.checking.answers import as_series
from sweep.checking.forms import check, rank_suspects
from sweep.checking.handed_in import FINDER
from sweep.checking.review_files import ReviewFile
from sweep.grid.expand import expand
from sweep.questions.audit.figures import OutOfFold, after_fixes, figures_of
from sweep.questions.audit.inputs import AuditInputs
from sweep.questions.audit.page import FIGURES_FILE, write_audit_report
from sweep.questions.audit.record import Audit, Figures, Suspect
from sweep.questions.audit.request import AuditRequest
from sweep.questions.audit.result import AuditResult
from sweep.questions.audit.signs import signs_of
from sweep.results.cells import Results
from sweep.running.plan import mirroring, raise_for, run_plan
from sweep.running.recomputing import explain_recomputing
from sweep.running.workspace import Workspace
from sweep.spreadsheet import for_excel
from sweep.store.folder import Folder
from sweep.tracking.run import Conclusion
from sweep.wording import shortened

_SUSPECTS_SHOWN = 10


def run_audit(request: AuditRequest, workspace: Workspace) -> AuditResult:
    """Cross-validate models on the labels as given, and judge them by the rows that were checked.

    Raises `CellsFailed` if a model cannot be trained, since there are then no findings.
    """
    folder, progress = workspace.folder, workspace.progress
    inputs = AuditInputs.read(request, folder, progress)
    plan, work = expand(inputs.study, inputs.corpora, {})
    plan = plan.model_copy(update={"question": "audit"})
    with folder.claimed(FIGURES_FILE):
        inputs.keep(folder)
        explain_recomputing(plan, work, folder, progress)
        with mirroring(plan, workspace) as mirror:
            results = run_plan(plan, work, workspace, mirror)
            raise_for(results.unfinished)
            progress.stage("Writing the report")
            suspects = _suspects(inputs, results, folder)
            audit = _findings(inputs, results, suspects, folder)
            results = replace(results, plan=plan.answering("audit", audit))
            folder.adopt(results.plan)
            conclusion = conclude(results, folder)
            progress.stage("Updating MLflow")
            mirror.finish(results, conclusion)
    return AuditResult(check(inputs.data, inputs.answers), suspects, folder.report, audit)


def conclude(results: Results, folder: Folder) -> Conclusion:
    """Write the report from the results, and from the findings that their plan keeps."""
    audit = Audit(**results.plan.details)
    write_audit_report(audit, results, folder)
    figures, headline = audit.figures, ("dirty_accuracy", "true_accuracy", "label_error_rate")
    return Conclusion(
        (folder.report, folder.results, folder.path / FIGURES_FILE),
        {"model": figures.subject, "checked": figures.check.filled if figures.check else 0},
        {name: getattr(figures, name) for name in headline},
    )


def _suspects(inputs: AuditInputs, results: Results, folder: Folder) -> pd.DataFrame:
    finder = next(cell for cell in results.plan.cells if cell.model == FINDER)
    scores = folder.store.predictions_by_row(finder.score_keys, "predicted", "label_score")
    return rank_suspects(inputs.data, scores.loc[inputs.data.audited_rows])


def _findings(
    inputs: AuditInputs, results: Results, suspects: pd.DataFrame, folder: Folder
) -> Audit:
    """Read the findings from the cells' predictions, and write the files that a person fills in."""
    data, answers = inputs.data, inputs.answers
    return Audit(
        file=data.name,
        seed=answers.seed,
        sample=answers.sample,
        figures=_figures(inputs, results, folder),
        suspects=_top_suspects(suspects),
        review_files=_write_files(inputs, suspects),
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


def _top_suspects(ranked: pd.DataFrame) -> tuple[Suspect, ...]:
    """Give the first few suspects, as the report shows them."""
    rows = ranked.dropna(subset="score")[:_SUSPECTS_SHOWN].to_dict("records")
    return tuple(Suspect(**row | {"text": shortened(row["text"])}) for row in rows)


def _write_files(inputs: AuditInputs, suspects: pd.DataFrame) -> dict[str, ReviewFile]:
    """Write the suspects, the sample's forms and any fixed data, and give their record."""
    files = inputs.review_files
    files.give("suspects.csv", for_excel(suspects))
    files.give("labels.txt", forms.label_list(inputs.answers.classes(inputs.data)))
    forms.give_sample(files, inputs.data, inputs.answers, inputs.answers_so_far)
    if len(inputs.changes):
        files.give_data("cleaned", forms.cleaned(inputs.data, inputs.changes))
    return files.given
