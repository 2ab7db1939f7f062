"""Keeps MLflow up to date while the driver works on. Its failure stops nothing else."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Self

from sweep.results.cells import CellResult, Results
from sweep.store.folder import Folder
from sweep.store.keys import key_of
from sweep.store.plans import Cell, Plan
from sweep.tracking.contents import cell_run, findings_run
from sweep.tracking.process import TrackerProcess
from sweep.tracking.run import PARENT_TAG, Conclusion, Metric, Run, StudyName
from sweep.tracking.texts import (
    answers_freely,
    cell_without_texts,
    files_without_texts,
    has_own_texts,
)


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
        self._name_levels = any(e.test_level not in (None, cell.level) for cell, e in evaluations)
        self._thread = ThreadPoolExecutor(max_workers=1)
        to = tracker.destination
        self._withholds_texts = bool(to.uri) and not to.send_texts and has_own_texts(plan)
        self._parent = ""
        self.experiment_id = ""
        self.notes: list[str] = []  # for the user, such as that a damaged database was made anew
        self.problem: str | None = None

    def __enter__(self) -> Self:
        self._later(self._begin)
        return self

    def __exit__(self, raised: object, *_: object) -> None:
        self._thread.shutdown(cancel_futures=True)
        if raised and self._parent:
            self._attempt(partial(self._put, self._study_run("KILLED", time.time())))

    def update(self, cell: Cell) -> None:
        """Send a cell that has just ended, without waiting for MLflow."""
        self._later(lambda: self._put_cell(CellResult.read(cell, self._folder.store)))

    def finish(self, results: Results, conclusion: Conclusion) -> None:
        """Bring every run up to date, and wait for that. `problem` then says what went wrong."""
        self._wait()
        if self.problem:  # a server that was down may be back
            self.problem = None
            self._later(self._begin)
        for cell in results.cells:
            if cell.evaluations or cell.failure or any(e.outdated for e in cell.cell.evaluations):
                self._later(
                    partial(self._put_cell, cell, conclusion.cell_metrics.get(cell.cell.key))
                )
        ended = max((score.finished for score in results.scores), default=time.time())
        self._plan = results.plan  # a question may add cells as it goes
        if conclusion.params:
            found = findings_run(self._plan.question, conclusion, self._study.identity, ended)
            self._later(partial(self._put_child, found))
        run = self._study_run("FAILED" if results.unfinished else "FINISHED", ended)
        paths = [path for path in conclusion.files if path.exists()]
        if self._withholds_texts:
            run.files.update(files_without_texts(paths, results, self._folder.store))
        else:
            run.files.update({path.name: path.read_bytes() for path in paths})
        self._later(partial(self._put, run))
        self._wait()

    def _begin(self) -> None:
        self._parent = self._put(self._study_run("RUNNING", time.time()))

    def _put_cell(self, result: CellResult, extra: Metric | None = None) -> None:
        if self._withholds_texts:
            result = cell_without_texts(result)
        run = cell_run(result, self._study.identity, self._name_levels)
        if self._withholds_texts and answers_freely(result, self._plan, self._folder.store):
            run.files.clear()
        if extra:
            run.metrics.append(extra)
        self._put_child(run)

    def _put_child(self, run: Run) -> None:
        run.tags[PARENT_TAG] = self._parent
        self._put(run)

    def _put(self, run: Run) -> str:
        receipt = self._tracker.put(self._study, run)
        self.experiment_id = receipt.experiment_id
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
