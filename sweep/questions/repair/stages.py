"""`repair`: from a few checked rows to better labels, and to a model that is trained on them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sweep.checking.rounds import Checking, publish, round_of_checking
from sweep.models.calibration import Calibration
from sweep.models.saved_models import install_model, is_intact, keep_promise, refuse_others_model
from sweep.questions.repair.cells import Candidate, RepairGrid
from sweep.questions.repair.choice import ENOUGH_ROWS, Choice, Methods
from sweep.questions.repair.figures import repair_figures
from sweep.questions.repair.new_labels import guessed
from sweep.questions.repair.page import FIGURES_FILE, REPORT_FILE, write_repair_report
from sweep.questions.repair.record import Basis, Method, Repair, RepairFigures
from sweep.questions.repair.request import RepairRequest
from sweep.questions.repair.result import RepairResult
from sweep.questions.repair.routing import calibration_of, routing_of
from sweep.questions.repair.rows import Repaired, repaired_rows
from sweep.questions.repair.sentences import outline
from sweep.results.cells import Results
from sweep.running.plan import mirroring, raise_for, run_plan
from sweep.running.recomputing import explain_recomputing
from sweep.running.workspace import Workspace
from sweep.store.folder import Folder
from sweep.tracking.mirror import Mirror
from sweep.tracking.run import Conclusion


def run_repair(request: RepairRequest, workspace: Workspace) -> RepairResult:
    """Score each method on the checked sample, then train and save the one that is likely best.

    Raises `CellsFailed` if a model that the findings need cannot be trained.
    """
    folder, progress = workspace.folder, workspace.progress
    _require_own_folder(folder)
    with round_of_checking(request, workspace, REPORT_FILE, FIGURES_FILE) as checking:
        checking.data.columns.file.require_distinct_columns()
        methods = Methods(request, checking.answers)
        grid = RepairGrid.prepare(request, checking, folder.store)
        explain_recomputing(grid.plan, grid.work, folder, progress)
        with mirroring(grid.plan_of_methods(methods.to_try), workspace) as mirror:
            trainer = _Trainer(checking, grid, workspace, mirror)
            scored = trainer.score(methods)
            choice = methods.choose({name: trainer.predicted(x) for name, x in scored.items()})
            trained = trainer.train(choice, scored)
            progress.stage("Writing the report")
            repair = _save(checking, choice, trained, request.metric, folder)
            publish(checking, trained.results, repair, conclude, workspace, mirror)
    return RepairResult.of(repair, checking, trained.repaired, folder)


def conclude(results: Results, folder: Folder) -> Conclusion:
    """Write the report from the results, and from the findings that their plan keeps."""
    repair = Repair(**results.plan.details)
    write_repair_report(repair, results, folder)
    figures = repair.figures
    scores = {name: getattr(figures, name) for name in ("before", "after", "gain")}
    scores |= {f"macro_f1_{name}": x for name, x in figures.macro_f1 or ()}
    return Conclusion(
        (folder.path / REPORT_FILE, folder.path / FIGURES_FILE),
        figures.model_dump(include={"model", "remedy", "checked", "fixes"}),
        {} if figures.outdated else scores,
        sentences=outline(figures).opening,
    )


def _require_own_folder(folder: Folder) -> None:
    folder.require_only("repair", "audit")
    if "repair" not in folder.questions:
        refuse_others_model(folder)


@dataclass(frozen=True)
class _Trained:
    """The chosen method after its fit on all rows."""

    results: Results  # of all cells of the repair
    key: str  # of the final cell
    repaired: Repaired
    guesses: pd.DataFrame  # as `guessed` gives them
    calibration: Calibration | None
    curve: dict[int, pd.Series]  # predictions for the sample, by the answers that a fit learnt from


@dataclass(frozen=True)
class _Trainer:
    """Computes a repair's cells, and reads their predictions."""

    checking: Checking
    grid: RepairGrid
    workspace: Workspace
    mirror: Mirror

    def score(self, methods: Methods) -> dict[Method, Candidate]:
        """Score the methods on the sample, and give those that did not fail."""
        tried = {method: self.grid.cross_fitted(method) for method in methods.to_try}
        if not tried:
            return {}
        needed = tried[methods.baseline], tried[methods.fallback]
        results = self._run(tried.values(), needed, "Training the candidates")
        return {method: each for method, each in tried.items() if _is_done(each, results)}

    def train(self, choice: Choice, scored: Mapping[Method, Candidate]) -> _Trained:
        """Fit the chosen method on all rows. The curve and the next rows need further cells."""
        final, curve = self.grid.final(choice.method), self.grid.curve(choice.learner, scored)
        finder = [] if choice.method.remedy == "relabel" else [self.grid.finder()]
        cells = [*finder, *scored.values(), *curve, final]
        results = self._run(cells, [*finder, final], "Training the final model")
        own, found = [final.trial.scorings[0].key], None
        if finder:
            found = self._read(finder[0].cell.score_keys, "predicted", "score", "label_score")
        calibration, by_model = self._calibrated(choice, scored, own)
        of_remedy = self._read(own, "guess", "chance") if found is None else found
        answers = self.checking.answers
        guesses = guessed(answers.judged.before_copying, answers.truth, of_remedy, by_model)
        trained_on = self._read(own, "repaired_label", "weight").join(guesses["probability"])
        rows = repaired_rows(self.checking, choice.by_person, trained_on)
        curve = [each for each in curve if _is_done(each, results)]
        return _Trained(
            results,
            final.cell.key,
            Repaired.of(self.checking, rows, found),
            guesses,
            calibration,
            {round(each.mean_answers_per_fit): self.predicted(each) for each in curve},
        )

    def _calibrated(
        self, choice: Choice, scored: Mapping[Method, Candidate], own: list[str]
    ) -> tuple[Calibration | None, pd.DataFrame]:
        """Give the saved model's calibration, and its `guess` and `probability` for each row.

        A row of the sample has those of the fit that has not seen it.
        """
        rows, calibration = self._read(own, "predicted", "score"), None
        if choice.contest:
            held_out = self._read(scored[choice.method].cell.score_keys, "predicted", "score")
            calibration = calibration_of(choice.contest, held_out["score"], self.checking.data)
            rows.update(held_out.reindex(choice.contest.truth.index))
        probability = calibration.probability(rows["score"].to_numpy()) if calibration else np.nan
        return calibration, pd.DataFrame({"guess": rows["predicted"], "probability": probability})

    def predicted(self, candidate: Candidate) -> pd.Series:
        return self._read(candidate.cell.score_keys, "predicted")["predicted"]

    def _run(self, cells: Iterable[Candidate], needed: Iterable[Candidate], stage: str) -> Results:
        results = run_plan(*self.grid.plan_of(cells), self.workspace, self.mirror, stage)
        keys = {candidate.cell.key for candidate in needed}
        raise_for([each for each in results.unfinished if each.cell.key in keys])
        return results

    def _read(self, keys: list[str], *columns: str) -> pd.DataFrame:
        return self.checking.data.predictions(self.workspace.folder.store, keys, *columns)


def _is_done(candidate: Candidate, results: Results) -> bool:
    return all(each.cell.key != candidate.cell.key for each in results.unfinished)


def _save(
    checking: Checking, choice: Choice, trained: _Trained, metric: str, folder: Folder
) -> Repair:
    """Put the model and the repaired rows into the folder, unless it has better ones."""
    figures = repair_figures(
        checking, choice, trained.repaired.rows, trained.guesses, trained.curve
    )
    routing = trained.calibration and routing_of(trained.calibration)
    figures = figures.model_copy(update={"routing": routing, "metric": metric})
    if kept := _better_basis(folder, figures):
        figures = figures.model_copy(update={"kept_model": kept})
        checking.files.keep("repaired.csv", "repaired.parquet")
    else:
        earlier = keep_promise(folder, trained.calibration)
        figures = figures.model_copy(update={"earlier_model": earlier})
        install_model(folder, trained.key, trained.results.saved[trained.key], trained.calibration)
        checking.files.give_data("repaired", trained.repaired.table)
    trained.repaired.give_forms(checking)
    return Repair(
        file=checking.data.name,
        seed=checking.answers.sample.seed,
        sample=len(checking.answers.drawn),
        figures=figures,
        review_files=checking.files.given,
    )


def _better_basis(folder: Folder, now: RepairFigures) -> Basis | None:
    """Give the answers behind the folder's model, if this run has lost most of them."""
    if not (plan := folder.earlier_plan("repair")) or not is_intact(folder.model):
        return None
    old = Repair(**plan.details).figures
    basis = old.kept_model or Basis(checked=old.checked, fixes=old.fixes)
    lost_sample = now.checked < min(basis.checked / 2, ENOUGH_ROWS)
    lost_all = not (now.checked or now.fixes) and basis.fixes
    return basis if lost_sample or lost_all else None
