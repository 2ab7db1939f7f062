"""`audit`: how dirty is this file, and how good is a model of it really?"""

from dataclasses import dataclass

import pandas as pd

from sweep.checking import forms
from sweep.checking.labelled_file import LabelledFile
from sweep.checking.request import FINDER
from sweep.checking.review_files import ReviewFile
from sweep.checking.rounds import Checking, publish, round_of_checking
from sweep.grid.expand import expand
from sweep.grid.work import Work
from sweep.questions.audit.estimates import Predictions
from sweep.questions.audit.figures import OutOfFold, audit_figures
from sweep.questions.audit.page import FIGURES_FILE, write_audit_report
from sweep.questions.audit.record import Audit, Suspect
from sweep.questions.audit.request import AuditRequest, read_predictions
from sweep.questions.audit.result import AuditResult
from sweep.questions.audit.sentences import outline
from sweep.results.cells import Results
from sweep.running.plan import mirroring, raise_for, run_plan
from sweep.running.recomputing import explain_recomputing
from sweep.running.workspace import Workspace
from sweep.store.folder import Folder
from sweep.store.plans import Plan
from sweep.store.store import Store
from sweep.tracking.run import Conclusion
from sweep.wording import shortened

_SUSPECTS_SHOWN = 10
_MOST_SECONDS_UNASKED = 60


def run_audit(request: AuditRequest, workspace: Workspace) -> AuditResult:
    """Cross-validate models on the labels as given, and judge them by the rows that were checked.

    Raises `CellsFailed` if a model cannot be trained, since there are then no findings.
    """
    workspace.folder.require_only("audit", "repair")
    with round_of_checking(request, workspace, FIGURES_FILE) as checking:
        cells = _Cells.prepare(request, checking, workspace.folder.store)
        return _audit(request, checking, cells, workspace)


def repeat_audit(earlier: Plan, checking: Checking, workspace: Workspace) -> None:
    """Audit today's data and answers with an earlier audit's models, unless that takes long."""
    request = AuditRequest.repeating(earlier, checking.data.entry)
    cells = _Cells.prepare(request, checking, workspace.folder.store)
    if cells.work.missing_from(workspace.folder.store).workload.seconds < _MOST_SECONDS_UNASKED:
        _audit(request, checking, cells, workspace)


def _audit(
    request: AuditRequest, checking: Checking, cells: "_Cells", workspace: Workspace
) -> AuditResult:
    folder, progress = workspace.folder, workspace.progress
    columns = read_predictions(checking.data, request, checking.answers.classes, progress)
    explain_recomputing(cells.plan, cells.work, folder, progress)
    with mirroring(cells.plan, workspace) as mirror:
        results = run_plan(cells.plan, cells.work, workspace, mirror)
        raise_for(results.unfinished)
        progress.stage("Writing the report")
        suspects = _suspects(checking.data, cells.plan, folder.store)
        audit = _findings(checking, columns, cells.out_of_fold(folder.store), suspects)
        publish(checking, results, audit, conclude, workspace, mirror)
    return AuditResult.of(audit, checking, suspects, folder)


def conclude(results: Results, folder: Folder) -> Conclusion:
    """Write the report from the results, and from the findings that their plan keeps."""
    audit = Audit(**results.plan.details)
    write_audit_report(audit, results, folder)
    figures, headline = audit.figures, ("dirty_accuracy", "true_accuracy", "label_error_rate")
    return Conclusion(
        (folder.report, folder.results, folder.path / FIGURES_FILE),
        {"model": figures.subject, "checked": figures.check.filled if figures.check else 0},
        {name: getattr(figures, name) for name in headline},
        sentences=outline(figures).opening,
    )


@dataclass(frozen=True)
class _Cells:
    """Each model in cross-validation, on the file as given and, if there are fixes, with them."""

    plan: Plan
    work: Work
    versions: dict[str, LabelledFile]  # by the dataset's name
    models: list[str]  # those that are scored. The plan may also have the one that finds suspects

    @classmethod
    def prepare(cls, request: AuditRequest, checking: Checking, store: Store) -> "_Cells":
        """Describe the cells, and copy their rows into the store."""
        data, changes = checking.data, checking.answers.changes
        files = [data, data.with_labels(changes)] if len(changes) else [data]
        study = request.study(
            checking.answers.sample.seed, checking.folds, with_fixes=len(files) > 1
        )
        versions = {entry.name: file for entry, file in zip(study.datasets, files, strict=True)}
        plan, work = expand(
            study, {name: file.corpus for name, file in versions.items()}, {}, store
        )
        for file in files:
            file.ingest(store)
        models = [model.name for model in study.models[: len(request.models)]]
        return cls(plan.model_copy(update={"question": "audit"}), work, versions, models)

    def out_of_fold(self, store: Store) -> list[OutOfFold]:
        versions = self.versions.items()
        return [OutOfFold.read(self.plan, *version, self.models, store) for version in versions]


def _suspects(data: LabelledFile, plan: Plan, store: Store) -> pd.DataFrame:
    finder = next(cell for cell in plan.cells if cell.model == FINDER)
    scores = data.predictions(store, finder.score_keys, "predicted", "label_score")
    return forms.rank_suspects(data, scores)


def _findings(
    checking: Checking, columns: Predictions, versions: list[OutOfFold], suspects: pd.DataFrame
) -> Audit:
    """Compute the figures, and write the files that a person fills in."""
    shown = suspects.dropna(subset="score")[:_SUSPECTS_SHOWN].to_dict("records")
    return Audit(
        file=checking.data.name,
        seed=checking.answers.sample.seed,
        sample=len(checking.answers.drawn),
        figures=audit_figures(checking, columns, *versions),
        suspects=tuple(Suspect(**row | {"text": shortened(row["text"])}) for row in shown),
        review_files=_write_files(checking, suspects),
    )


def _write_files(checking: Checking, suspects: pd.DataFrame) -> dict[str, ReviewFile]:
    """Write the suspects, the sample's forms and any fixed data, and give their record."""
    files = checking.files
    checking.give_suspects(suspects)
    checking.give_forms()
    if len(changes := checking.answers.changes):
        files.give_data("cleaned", forms.cleaned(checking.data, changes))
    return files.given
