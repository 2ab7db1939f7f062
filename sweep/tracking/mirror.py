"""What MLflow's runs hold, kept up to date while the work goes on.

If that fails, nothing else stops.
"""

import html
import json
import re
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Self

from sweep.results.cells import CellResult, EvaluationResult, Results
from sweep.spreadsheet import csv_of
from sweep.store.folder import Folder
from sweep.store.keys import key_of
from sweep.store.plans import Cell, Plan
from sweep.store.records import Example
from sweep.tracking.process import TrackerProcess
from sweep.tracking.run import CONTENT_TAG, PARENT_TAG, Conclusion, Input, Metric, Run, StudyName
from sweep.tracking.texts import (
    answers_freely,
    cell_without_texts,
    files_without_texts,
    has_own_texts,
)
from sweep.tracking.view import Summary, metric_name

_RUNS_AT_ONCE = 25  # few enough for Ctrl-C not to wait long
_STATUS = {"done": "FINISHED", "failed": "FAILED", "missing": "KILLED"}


class Mirror:
    """One parent run for a study, and a child run for each cell. A thread sends them in turn."""

    def __init__(self, tracker: TrackerProcess, folder: Folder, plan: Plan) -> None:
        self._tracker, self._folder, self._plan = tracker, folder, plan
        # On a shared server, another store's study of the same name is another study.
        store = folder.store.id if tracker.destination.uri else None
        self._study = StudyName(
            tracker.destination.experiment_for(plan.name), key_of(store, plan.name)
        )
        evaluations = ((cell, each) for cell in plan.cells for each in cell.evaluations)
        self._name_levels = any(
            e.test_level not in (None, cell.level) for cell, e in evaluations if not e.test_noise
        )
        self._thread = ThreadPoolExecutor(max_workers=1)
        to = tracker.destination
        self._withholds_texts = bool(to.uri) and not to.send_texts and has_own_texts(plan)
        self._parent = self._experiment = ""
        self._ended: deque[Cell] = deque()  # and not sent yet
        self.address = ""  # of the results on a server, after the server's own. `finish` sets it
        self.notes: list[str] = []  # for the user, such as that a damaged database was made anew
        self.problem: str | None = None

    def __enter__(self) -> Self:
        self._later(self._begin)
        return self

    def __exit__(self, raised: object, *_: object) -> None:
        self._thread.shutdown(cancel_futures=True)
        if raised and self._parent:
            self._attempt(partial(self._put, [self._study_run("KILLED", time.time())]))

    def update(self, cell: Cell) -> None:
        """Send a cell that has just ended, without waiting for MLflow."""
        self._ended.append(cell)
        self._later(self._put_ended)

    def finish(self, results: Results, conclusion: Conclusion) -> None:
        """Bring every run up to date, and wait for that. `problem` then says what went wrong."""
        self._wait()
        if self.problem:  # a server that was down may be back
            self.problem = None
            self._later(self._begin)
        self._plan = results.plan  # a question may add cells as it goes
        self._later(partial(self._put_all, results, conclusion))
        self._wait()

    def _begin(self) -> None:
        self._parent = self._put([self._study_run("RUNNING", time.time())])

    def _put_ended(self) -> None:
        """Cells that end while MLflow is busy go together."""
        cells = [self._ended.popleft() for _ in range(min(len(self._ended), _RUNS_AT_ONCE))]
        self._put_children([self._cell_run(CellResult.read(x, self._folder.store)) for x in cells])

    def _put_all(self, results: Results, conclusion: Conclusion) -> None:
        store, cells = self._folder.store, []
        for cell in results.cells:
            if cell.evaluations or cell.failure or any(e.outdated for e in cell.cell.evaluations):
                cells.append(self._cell_run(cell))
                cells[-1].metrics.extend(filter(None, [conclusion.cell_metrics.get(cell.cell.key)]))
        paths = [path for path in conclusion.files if path.exists()]
        if self._withholds_texts:
            files = files_without_texts(paths, results, store)
            # A sentence may quote an error or a row, so only those on the shared page are sent.
            page = html.unescape(files.get(conclusion.files[0].name, b"").decode())
            conclusion = replace(
                conclusion, sentences=[x for x in conclusion.sentences if x in page]
            )
        else:
            files = {path.name: path.read_bytes() for path in paths}
        ended = max((score.finished for score in results.scores), default=time.time())
        summary = Summary(self._plan.question, conclusion, self._study.identity, ended)
        self._put_children([*cells, *summary.runs])
        axes = dict.fromkeys(axis for cell in self._plan.cells for axis in cell.axes)
        run = replace(
            self._study_run("FAILED" if results.unfinished else "FINISHED", ended),
            files=files,
            inputs=list(dict.fromkeys(each for run in cells for each in run.inputs)),
            description=summary.description(self._experiment),
            views=summary.views(cells, list(axes)),
        )
        self._put([run])
        self.address = summary.address(self._experiment)

    def _cell_run(self, result: CellResult) -> Run:
        if self._withholds_texts:
            result = cell_without_texts(result)
        run = cell_run(result, self._study.identity, self._name_levels)
        if self._withholds_texts and answers_freely(result, self._plan, self._folder.store):
            run.files.clear()
        corpus = self._plan.corpora[result.cell.corpus_name]
        rows = corpus.train.documents + corpus.test.documents
        digest = key_of(corpus.train.key, corpus.test.key)[:8]
        run.inputs.append(Input(result.cell.corpus_name, digest, rows))
        return run

    def _put_children(self, runs: Sequence[Run]) -> None:
        for run in runs:
            run.tags[PARENT_TAG] = self._parent
        for first in range(0, len(runs), _RUNS_AT_ONCE):
            self._put(runs[first : first + _RUNS_AT_ONCE])

    def _put(self, runs: Sequence[Run]) -> str:
        receipt = self._tracker.put(self._study, runs)
        self._experiment = receipt.experiment_id
        self.notes += receipt.notes
        return receipt.run_id

    def _study_run(self, status: str, ended: float) -> Run:
        tags = {"cells": str(len(self._plan.cells))}
        name, started = self._plan.name, min(self._plan.started, ended)
        return Run(name, self._study.identity, status, started, ended, tags=tags)

    def _later(self, action: Callable[[], object]) -> None:
        self._thread.submit(self._attempt, action)

    def _wait(self) -> None:
        self._thread.submit(lambda: None).result()

    def _attempt(self, action: Callable[[], object]) -> None:
        if self.problem:
            return
        try:
            action()
        except Exception as error:
            self.problem = f"MLflow could not be updated: {str(error) or repr(error)}"


def cell_run(cell_result: CellResult, study: str, name_levels: bool) -> Run:
    """`study` is the parent run's identity. With `name_levels`, `noisy` is named with its level."""
    cell, now = cell_result.cell, time.time()
    place = cell.axes
    scores = [score for result in cell_result.evaluations for score in result.scores]
    run = Run(
        name=cell.title,
        identity=key_of(study, place),
        status=_STATUS[cell_result.status],
        started=min((score.finished - score.seconds for score in scores), default=now),
        ended=max((score.finished for score in scores), default=now),
        params={name: str(value) for name, value in (place | cell.parameters).items()},
        tags={f"{CONTENT_TAG}cell": cell.key},
    )
    # MLflow sorts and compares params as text, so an axis of numbers is a metric too.
    numbers = ((axis, x) for axis, x in place.items() if type(x) in (int, float))
    run.metrics.extend(Metric(metric_name(axis), value) for axis, value in numbers)
    for result in cell_result.evaluations:
        _add_result(run, result, name_levels, cell.positive)
    # This contradicts a run that holds the wrong figure, which is then replaced.
    withheld = (each.name for each in cell.evaluations if each.outdated)
    run.tags.update({CONTENT_TAG + name: "withheld" for name in withheld})
    if scores:
        run.tags["device"] = scores[0].device
        run.tags.update({f"version.{name}": each for name, each in scores[0].versions.items()})
    if whole := next((each for each in cell_result.evaluations if each.evaluation.test_set), None):
        run.metrics.extend(_losses("loss", whole.scores[0].losses))
    if noised := cell_result.train_set:
        run.metrics.extend(Metric(f"rate/{name}", rate) for name, rate in noised.rates.items())
        if noised.examples:
            examples = (example.model_dump().values() for example in noised.examples)
            run.files["examples.csv"] = csv_of([Example.model_fields, *examples]).encode()
        if noised.class_rates:
            run.files["class-rates.json"] = json.dumps(
                noised.class_rates, indent=2, ensure_ascii=False
            ).encode()
    if cell_result.failure:
        run.tags["error"] = cell_result.failure.cause[:1000]
        run.files["traceback.txt"] = cell_result.failure.traceback.encode()
    return run


def _add_result(
    run: Run, result: EvaluationResult, name_levels: bool, positive: str | None
) -> None:
    evaluation = result.evaluation
    name = evaluation.name
    if evaluation.test_noise:  # MLflow allows few characters in a name
        name += "-" + re.sub(r"[^\w.-]+", "_", evaluation.test_noise).strip("_")[:150]
    if (name_levels or evaluation.test_noise) and evaluation.test_level is not None:
        name += f"-{evaluation.test_level:g}"
    run.tags[CONTENT_TAG + name] = key_of(evaluation.scores)
    if result.warning:
        run.tags[f"warning.{name}"] = result.warning
    run.metrics.append(Metric(f"{name}/seconds", result.seconds))
    run.metrics.extend(Metric(f"{name}/rate/{x}", rate) for x, rate in result.test_rates.items())
    if not result.confusion.documents:  # the rows have no labels
        return
    run.metrics.append(Metric(f"{name}/accuracy", result.confusion.accuracy))
    run.metrics.append(Metric(f"{name}/macro_f1", result.confusion.macro_f1))
    if positive:
        run.tags[f"{CONTENT_TAG}positive"] = key_of(positive)
        run.metrics.append(Metric(f"{name}/binary_f1", result.confusion.f1(positive)))
    if not evaluation.test_set:
        by_epoch = zip(*(score.losses for score in result.scores), strict=False)
        run.metrics.extend(_losses(f"{name}/loss", map(fmean, by_epoch)))
        run.params["folds"] = str(len(result.scores))
    run.files[f"confusion-{name}.csv"] = csv_of(result.confusion.table()).encode()


def _losses(name: str, losses: Iterable[float]) -> list[Metric]:
    return [Metric(name, loss, epoch) for epoch, loss in enumerate(losses, 1)]
