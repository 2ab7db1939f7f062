"""`repair`: from a few checked rows to better labels, and to a model that is trained on them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import pandas as pd

from sweep.checking.estimates import error_rate
from sweep.models.saved_models import install_model
from sweep.questions.repair.cells import Candidate, RepairGrid
from sweep.questions.repair.choice import ENOUGH_ROWS, Contest
from sweep.questions.repair.figures import figures_of_rows, with_contest
from sweep.questions.repair.inputs import RepairInputs
from sweep.questions.repair.page import FIGURES_FILE, REPORT_FILE, write_repair_report
from sweep.questions.repair.record import Method, Repair, RepairFigures
from sweep.questions.repair.request import LEARNING_REMEDIES, RepairRequest
from sweep.questions.repair.result import RepairResult
from sweep.questions.repair.rows import (
    repaired_rows,
    repaired_table,
    rows_to_check_next,
    write_repair_files,
)
from sweep.results.cells import Results
from sweep.running.plan import mirroring, raise_for, run_plan
from sweep.running.recomputing import explain_recomputing
from sweep.running.workspace import Workspace
from sweep.store.folder import Folder
from sweep.store.store import Store
from sweep.tracking.run import Conclusion

_FEWEST_DIFFERENT = 0.8  # of the sample's texts. With fewer, its rows are far from independent.


def run_repair(request: RepairRequest, workspace: Workspace) -> RepairResult:
    """Score each method on the checked sample, then train and save the one that is likely best.

    Raises `CellsFailed` if a model that the findings need cannot be trained.
    """
    folder, store, progress = workspace.folder, workspace.folder.store, workspace.progress
    inputs = RepairInputs.read(request, folder, progress)
    grid = inputs.grid()
    tried = {method: grid.cross_fitted(method) for method in inputs.methods}
    with folder.claimed(REPORT_FILE, FIGURES_FILE):
        inputs.keep(folder)
        explain_recomputing(grid.plan, grid.work, folder, progress)
        with mirroring(grid.plan_of(tried.values())[0], workspace) as mirror:
            contest, method = None, inputs.fallback
            if inputs.truth is not None:
                plan, work = grid.plan_of(tried.values())
                results = run_plan(plan, work, workspace, mirror, "Training the candidates")
                _require([tried[inputs.baseline], tried[inputs.fallback]], results)
                tried = {name: each for name, each in tried.items() if _is_done(each, results)}
                contest = _contest(inputs, inputs.truth, tried, store)
                method = contest.winner

            final, curve = grid.final(method), _curve_cells(grid, _learner(method, inputs), tried)
            finder = [] if method.remedy == "relabel" else [grid.finder()]
            plan, work = grid.plan_of([*finder, *tried.values(), *curve, final])
            results = run_plan(plan, work, workspace, mirror, "Training the final model")
            _require([final], results)

            progress.stage("Writing the report")
            install_model(folder, final.cell.key, results.saved[final.cell.key])
            keys = [final.trial.scorings[0].key]
            trained_on = store.predictions_by_row(keys, "repaired_label", "weight")
            rows = repaired_rows(inputs, trained_on)
            curve = [each for each in curve if _is_done(each, results)]
            table = repaired_table(inputs, rows)
            to_check = _to_check_next(inputs, rows, finder, store)
            repair = Repair(
                file=inputs.data.name,
                seed=inputs.answers.seed,
                sample=inputs.answers.sample,
                figures=_figures(inputs, method, rows, contest, curve, store),
                review_files=write_repair_files(inputs, table, to_check),
            )
            results = replace(results, plan=plan.answering("repair", repair))
            folder.adopt(results.plan)
            conclusion = conclude(results, folder)
            progress.stage("Updating MLflow")
            mirror.finish(results, conclusion)
    return RepairResult.of(repair, inputs, table, to_check, folder)


def conclude(results: Results, folder: Folder) -> Conclusion:
    """Write the report from the results, and from the findings that their plan keeps."""
    repair = Repair(**results.plan.details)
    write_repair_report(repair, results, folder)
    return Conclusion(
        (folder.path / REPORT_FILE, folder.path / FIGURES_FILE),
        repair.figures.model_dump(include={"model", "remedy", "checked", "fixes"}),
        {name: getattr(repair.figures, name) for name in ("before", "after", "gain")},
    )


def _contest(
    inputs: RepairInputs, truth: pd.Series, tried: Mapping[Method, Candidate], store: Store
) -> Contest:
    predictions = {method: _predicted(each, store) for method, each in tried.items()}
    eligible = set(filter(inputs.may_choose, tried))
    return Contest(predictions, truth, inputs.baseline, eligible, inputs.fallback.model)


def _learner(method: Method, inputs: RepairInputs) -> Method:
    """Give the method that shows what more checking would buy."""
    if method.remedy in LEARNING_REMEDIES:
        return method
    return Method(model=inputs.fallback.model, remedy="relabel")


def _curve_cells(
    grid: RepairGrid, learner: Method, tried: Mapping[Method, Candidate]
) -> list[Candidate]:
    """Give the cells that show a method with no answers, with some, and with most."""
    if learner not in tried or grid.answers.chosen.count(False) < ENOUGH_ROWS:
        return []
    start = tried.get(Method(model=learner.model, remedy="none"))
    starts = [start] if start and learner.remedy == "relabel" else []
    return [*starts, *grid.on_fewer_answers(learner), tried[learner]]


def _figures(
    inputs: RepairInputs,
    method: Method,
    rows: pd.DataFrame,
    contest: Contest | None,
    curve: Iterable[Candidate],
    store: Store,
) -> RepairFigures:
    figures = figures_of_rows(method, rows)
    if not contest:
        return figures
    by_answers = {round(each.mean_answers_per_fit): _predicted(each, store) for each in curve}
    wrong = error_rate(inputs.data.labels, contest.truth)
    texts = inputs.data.usable["hash"][contest.truth.index].nunique()
    if texts < _FEWEST_DIFFERENT * len(contest.truth):
        figures = figures.model_copy(update={"different_texts": texts})
    return with_contest(figures, contest, _learner(method, inputs), by_answers, wrong)


def _to_check_next(
    inputs: RepairInputs, rows: pd.DataFrame, finder: list[Candidate], store: Store
) -> pd.DataFrame:
    """A relabeller learns most where it is unsure. Without one, list the likeliest errors."""
    if not finder:
        rows = rows.loc[inputs.data.usable.index]
        return rows_to_check_next(inputs, rows["weight"], rows["label"])
    scored = store.predictions_by_row(finder[0].cell.score_keys, "predicted", "label_score")
    return rows_to_check_next(inputs, scored["label_score"], scored["predicted"])


def _predicted(candidate: Candidate, store: Store) -> pd.Series:
    return store.predictions_by_row(candidate.cell.score_keys, "predicted")["predicted"]


def _is_done(candidate: Candidate, results: Results) -> bool:
    return all(each.cell.key != candidate.cell.key for each in results.unfinished)


def _require(needed: Iterable[Candidate], results: Results) -> None:
    keys = {candidate.cell.key for candidate in needed}
    raise_for([each for each in results.unfinished if each.cell.key in keys])
