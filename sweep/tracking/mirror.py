"""Keeps MLflow up to date while the driver works on. Its failure stops nothing else."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Self

from sweep.folder import Folder
from sweep.results.outcomes import Outcome, Results
from sweep.store.keys import key_of
from sweep.store.records import Cell, Plan
from sweep.tracking.contents import audit_run, cell_run
from sweep.tracking.helper import Helper
from sweep.tracking.run import Destination, Run


class Mirror:
    def __init__(self, folder: Folder, plan: Plan, uri: str | None) -> None:
        self._folder, self._plan = folder, plan
        # On a shared server, another store's study of the same name is another study.
        self._study = key_of(folder.store.id if uri else None, plan.name)
        self._to = Destination(uri, folder.database, folder.artifacts, plan.name, self._study)
        evaluations = ((cell, each) for cell in plan.cells for each in cell.evaluations)
        self._name_levels = any(e.test_level not in (None, cell.level) for cell, e in evaluations)
        self._thread = ThreadPoolExecutor(max_workers=1)
        self._parent = ""
        self._problem: str | None = None

    def __enter__(self) -> Self:
        self._helper = Helper(self._to)
        self._later(self._begin)
        return self

    def __exit__(self, raised: object, *_: object) -> None:
        try:
            self._thread.shutdown(cancel_futures=True)
            if raised and self._parent:
                self._attempt(partial(self._helper.put, self._study_run("KILLED", time.time())))
        finally:
            self._helper.close()

    def update(self, cell: Cell) -> None:
        self._later(lambda: self._put_cell(Outcome.read(cell, self._folder.store)))

    def finish(self, results: Results) -> str | None:
        """Bring every run up to date, and give what went wrong, if anything did."""
        self._wait()
        if self._problem:  # a server that was down may be back
            self._problem = None
            self._later(self._begin)
        for outcome in results.outcomes:
            if outcome.results or outcome.failure:
                self._later(partial(self._put_cell, outcome))
        scores = (s for outcome in results.outcomes for r in outcome.results for s in r.scores)
        ended = max((score.finished for score in scores), default=time.time())
        if results.audit:
            self._later(partial(self._put_child, audit_run(results.audit, self._study, ended)))
        run = self._study_run("FAILED" if results.unfinished else "FINISHED", ended)
        folder = self._folder
        paths = (folder.study, folder.results, folder.report, folder.audit)
        run.files.update({path.name: path.read_bytes() for path in paths if path.exists()})
        self._later(partial(self._helper.put, run))
        self._wait()
        return self._problem

    def _begin(self) -> None:
        self._parent = self._helper.put(self._study_run("RUNNING", time.time()))

    def _put_cell(self, outcome: Outcome) -> None:
        self._put_child(cell_run(outcome, self._study, self._name_levels))

    def _put_child(self, run: Run) -> None:
        run.tags["mlflow.parentRunId"] = self._parent
        self._helper.put(run)

    def _study_run(self, status: str, ended: float) -> Run:
        tags = {"cells": str(len(self._plan.cells))}
        name, started = self._plan.name, min(self._plan.started, ended)
        return Run(name, self._study, status, started, ended, tags=tags)

    def _later(self, action: Callable[[], object]) -> None:
        self._thread.submit(self._attempt, action)

    def _wait(self) -> None:
        self._thread.submit(lambda: None).result()

    def _attempt(self, action: Callable[[], object]) -> None:
        if self._problem:
            return
        try:
            action()
        except Exception as error:
            self._problem = f"MLflow could not be updated: {error}"
