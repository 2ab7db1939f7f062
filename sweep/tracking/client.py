"""Writing runs through MLflow's client. Only the tracker's own process imports this module."""

import json
import math
import shutil
import sqlite3
import tempfile
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import mlflow
import mlflow.store.tracking.sqlalchemy_store  # slow, so it is imported before the first run comes
from mlflow import MlflowClient
from mlflow.entities import Dataset, DatasetInput, Metric, Param, RunTag
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository
from platformdirs import user_cache_path

from sweep.errors import BadInput
from sweep.store.keys import key_of
from sweep.store.path import StorePath
from sweep.tracking.moved_folder import all_runs, follow_move
from sweep.tracking.run import (
    CONTENT_TAG,
    STUDY_TAG,
    Destination,
    Input,
    Receipt,
    Run,
    StudyName,
    database_uri,
    millis,
)

_IDENTITY = "noisesweep.identity"
# A run is whole once it has both this tag and its status. A new one gets its status last, and an
# old one its tag, so whichever was cut short is completed the next time.
_STATE = "noisesweep.state"
_DESCRIPTION = "mlflow.note.content"
_OUR_DESCRIPTION = "noisesweep.description"  # a hash, which tells whether the user has edited it


class Tracker:
    """The runs of one study. Putting a run again changes nothing."""

    def __init__(self, to: Destination, study: StudyName) -> None:
        self._study, self._notes = study, list[str]()
        self._client = _client_at(to.uri) if to.uri else _open_database(to, self._notes)
        # MLflow's default for a database is the working directory. A server has its own place.
        is_local = (to.uri or "sqlite:").startswith("sqlite:")
        artifacts = to.artifacts.as_uri() if is_local else None
        self._experiment = self._find_experiment(study.experiment, artifacts)
        self._runs = self._existing_runs()

    def put(self, runs: Sequence[Run]) -> Receipt:
        """Write runs. One whose data or parameters have changed is replaced."""
        run_ids = [self._write(run) for run in runs]
        receipt = Receipt(run_ids[-1], self._experiment, tuple(self._notes))
        self._notes.clear()
        return receipt

    def _write(self, run: Run) -> str:
        run_id, *known_as = self._runs.get(run.identity, ("", None, None))
        if known_as == [state := run.state, run.status]:
            return run_id
        known = self._client.get_run(run_id) if run_id else None
        if known and _contradicts(known, run):
            self._client.delete_run(run_id)
            known = None
        tags = {STUDY_TAG: self._study.identity, _IDENTITY: run.identity, _STATE: state} | run.tags
        if not known:
            known = self._client.create_run(self._experiment, millis(run.started), tags, run.name)
            run_id = str(known.info.run_id)
        self._log(run, known)
        self._runs[run.identity] = run_id, state, run.status
        return run_id

    def _log(self, run: Run, known: Any) -> None:
        run_id = known.info.run_id
        if "error" in known.data.tags and "error" not in run.tags:
            self._client.delete_tag(run_id, "error")
        if run.files:
            with tempfile.TemporaryDirectory() as folder:
                for name, content in run.files.items():
                    Path(folder, name).write_bytes(content)
                # The client's own method would fetch the run again, to learn this address.
                place = known.info.artifact_uri, self._client.tracking_uri
                get_artifact_repository(*place).log_artifacts(folder)
        metrics = [
            Metric(name, value, millis(run.ended), step)
            for name, value, step in run.metrics
            if name not in known.data.metrics
        ]
        params = [Param(name, value) for name, value in run.params.items()]
        had = {(each.dataset.name, each.dataset.digest) for each in known.inputs.dataset_inputs}
        if inputs := [_dataset_input(x) for x in run.inputs if (x.name, x.digest) not in had]:
            self._client.log_inputs(run_id, inputs)
        if run.views:
            old = self._client.get_experiment(self._experiment).tags
            for tag in (run.views | _described(run, old)).items() - old.items():
                self._client.set_experiment_tag(self._experiment, *tag)
        tags = run.tags | _described(run, known.data.tags) | {_STATE: run.state}
        new = tags.items() - known.data.tags.items()
        self._client.log_batch(run_id, metrics, params, [RunTag(*tag) for tag in new])
        if run.status == "RUNNING":
            self._client.update_run(run_id, run.status)
        else:
            self._client.set_terminated(run_id, run.status, millis(run.ended))

    def _find_experiment(self, name: str, artifacts: str | None) -> str:
        found = self._client.get_experiment_by_name(name)
        if not found:
            kind = {"mlflow.experimentKind": "custom_model_development"}  # opens on its runs
            return str(self._client.create_experiment(name, artifacts, kind))
        if found.lifecycle_stage == "deleted":
            self._client.restore_experiment(found.experiment_id)
        return str(found.experiment_id)

    def _existing_runs(self) -> dict[str, tuple[str, str | None, str]]:
        """Give the id, state and status of each run. Whole runs would swell a long study."""
        query = f"tags.`{STUDY_TAG}` = '{self._study.identity}'"
        return {
            run.data.tags[_IDENTITY]: (run.info.run_id, run.data.tags.get(_STATE), run.info.status)
            for run in all_runs(self._client, self._experiment, query)
        }


def _described(run: Run, tags: dict[str, str]) -> dict[str, str]:
    """Give the tags of the run's description, unless the user has written another."""
    is_users = _DESCRIPTION in tags and key_of(tags[_DESCRIPTION]) != tags.get(_OUR_DESCRIPTION)
    if is_users or not run.description:
        return {}
    return {_DESCRIPTION: run.description, _OUR_DESCRIPTION: key_of(run.description)}


def _dataset_input(given: Input) -> DatasetInput:
    """Its source is left empty, since a shared server should not learn the user's paths."""
    profile = json.dumps({"num_rows": given.rows})
    return DatasetInput(Dataset(given.name, given.digest, "code", '{"tags": {}}', profile=profile))


def _client_at(uri: str) -> MlflowClient:
    try:
        return MlflowClient(uri)
    except MlflowException:
        if urlsplit(uri).scheme not in ("", "file") or uri == "databricks":
            raise
        raise BadInput(
            f"{uri} is a folder, and MLflow now needs a database or a server. Use --tracking-uri "
            "sqlite:///mlflow.db, or leave the option out to keep the runs in the output folder."
        ) from None


def _contradicts(known: Any, run: Run) -> bool:
    """Whether MLflow's run holds other data, parameters or figures than ours."""
    content = {name: key for name, key in run.tags.items() if name.startswith(CONTENT_TAG)}
    pairs = ((content, known.data.tags), (run.params, known.data.params))
    if any(old.get(name, value) != value for new, old in pairs for name, value in new.items()):
        return True
    with_steps = {metric.name for metric in run.metrics if metric.step}
    figures = (metric for metric in run.metrics if metric.name not in with_steps)
    return not all(math.isclose(known.data.metrics.get(x.name, x.value), x.value) for x in figures)


def _open_database(to: Destination, notes: list[str]) -> MlflowClient:
    """Give a client of the folder's database, which is made first if it is missing or damaged."""
    if to.database.exists() and not _is_intact(to.database):
        aside = shutil.move(to.database, to.database.with_suffix(".damaged.db"))
        notes.append(
            f"{to.database.name} was damaged, so its runs were made again from the store. "
            f"The damaged file is kept as {Path(aside).name}."
        )
    if not to.database.exists():
        # Written whole, since MLflow cannot open a database whose creation was cut short.
        StorePath.at(to.database).write_bytes(_empty_database())
    client = MlflowClient(database_uri(to.database))
    follow_move(client, to.artifacts)
    return client


def _empty_database() -> bytes:
    """MLflow takes seconds to make its tables, so the user's cache keeps an empty database."""
    kept = user_cache_path("noisesweep") / f"empty-mlflow-{mlflow.__version__}.db"
    if kept.is_file() and _is_intact(kept):
        return kept.read_bytes()
    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch, "mlflow.db")
        MlflowClient(database_uri(draft))
        content = draft.read_bytes()
    with suppress(OSError, BadInput):  # a cache that cannot be written only costs time
        StorePath.at(kept).write_bytes(content)
    return content


def _is_intact(database: Path) -> bool:
    """Ask SQLite itself. MLflow would retry a damaged file for minutes before it gave up."""
    with closing(sqlite3.connect(database, timeout=20)) as connection:
        try:
            return bool(connection.execute("PRAGMA quick_check").fetchone() == ("ok",))
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                return False
            raise
