"""Keeps MLflow up to date from a thread of the driver. Its failure stops nothing else."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from typing import Self

from sweep.folder import Folder
from sweep.privacy import environment
from sweep.results.outcomes import Outcome, Results
from sweep.store.keys import key_of
from sweep.store.records import Cell, Plan
from sweep.tracking.runs import Run, audit_run, cell_run

_MLFLOW = {
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",  # by default a dead server blocks for four minutes
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "20",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
}


class Mirror:
    def __init__(self, folder: Folder, plan: Plan, uri: str | None) -> None:
        self._folder, self._plan, self._uri = folder, plan, uri
        # On a shared server, another store's study of the same name is another study.
        self._study = key_of(folder.store.id if uri else None, plan.name)
        evaluations = ((cell, each) for cell in plan.cells for each in cell.evaluations)
        self._name_levels = any(e.test_level not in (None, cell.level) for cell, e in evaluations)
        self._parent = ""
        self._thread = ThreadPoolExecutor(max_workers=1)
        self._exits = ExitStack()
        self._started = False
        self._problem: str | None = None

    def __enter__(self) -> Self:
        self._exits.enter_context(environment(_MLFLOW))
        return self

    def __exit__(self, raised: object, *_: object) -> None:
        with self._exits:
            self._thread.shutdown(cancel_futures=True)
            if raised and self._parent:
                self._attempt(lambda: self._tracker.put(self._study_run("KILLED", time.time())))

    def start(self) -> None:
        from sweep.tracking.client import Tracker  # here, since two threads' imports can deadlock

        def connect() -> None:
            self._tracker = Tracker(self._folder, self._uri, self._plan.name, self._study)
            self._parent = self._tracker.put(self._study_run("RUNNING", time.time()))

        self._started = True
        self._thread.submit(self._attempt, connect)

    def update(self, cell: Cell) -> None:
        self._thread.submit(
            self._attempt, lambda: self._put(Outcome.read(cell, self._folder.store))
        )

    def finish(self, results: Results) -> str | None:
        """Bring every run up to date, and give what went wrong, if anything did."""
        if self._started:
            self._thread.submit(lambda: None).result()
        if self._problem or not self._started:  # a server that was down may be back
            self._problem = None
            self.start()
        for outcome in results.outcomes:
            if outcome.results or outcome.failure:
                self._thread.submit(self._attempt, partial(self._put, outcome))
        folder = self._folder
        paths = (folder.study, folder.results, folder.report, folder.audit)
        files = {path.name: path.read_bytes() for path in paths if path.exists()}
        scores = (s for outcome in results.outcomes for r in outcome.results for s in r.scores)
        ended = max((score.finished for score in scores), default=time.time())
        if audit := results.audit:
            self._thread.submit(
                self._attempt, lambda: self._put_child(audit_run(audit, self._study, ended))
            )
        run = self._study_run("FAILED" if results.unfinished else "FINISHED", ended)
        run.files.update(files)
        self._thread.submit(self._attempt, lambda: self._tracker.put(run)).result()
        return self._problem

    def _put(self, outcome: Outcome) -> None:
        self._put_child(cell_run(outcome, self._study, self._name_levels))

    def _put_child(self, run: Run) -> None:
        run.tags["mlflow.parentRunId"] = self._parent
        self._tracker.put(run)

    def _study_run(self, status: str, ended: float) -> Run:
        tags = {"cells": str(len(self._plan.cells))}
        name, started = self._plan.name, min(self._plan.started, ended)
        return Run(name, self._study, status, started, ended, tags=tags)

    def _attempt(self, action: Callable[[], object]) -> None:
        if self._problem:
            return
        try:
            action()
        except Exception as error:
            self._problem = f"MLflow could not be updated: {str(error).strip()[:300]}"
