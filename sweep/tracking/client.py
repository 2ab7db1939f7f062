"""The one module that imports MLflow. Enter `sweep.privacy.private()` before importing it."""

import tempfile
from pathlib import Path
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Metric, Param, RunTag
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from sweep.store.place import Place
from sweep.tracking.database import add_run, follow_folder
from sweep.tracking.run import CONTENT_TAG, Destination, Run, database_uri, millis

_STUDY = "noisesweep.study"
_IDENTITY = "noisesweep.identity"
# A run is whole once it has both this tag and its status. A new one gets its status last, and an
# old one its tag, so whichever was cut short is completed the next time.
_STATE = "noisesweep.state"


class Tracker:
    """The runs of one study. Putting a run again changes nothing."""

    def __init__(self, to: Destination) -> None:
        self._client = MlflowClient(to.uri or _own_database(to))
        self._to = to
        # MLflow's default for a database is the working directory. A server has its own place.
        local = (to.uri or "sqlite:").startswith("sqlite:")
        self.experiment = self._experiment(to.experiment, to.artifacts.as_uri() if local else None)
        self._runs = self._existing_runs()

    def put(self, run: Run) -> str:
        """Gives the run's id. A run whose data or parameters have changed is replaced."""
        run_id, *known_as = self._runs.get(run.identity, ("", None, None))
        if known_as == [state := run.state, run.status]:
            return run_id
        known = self._client.get_run(run_id) if run_id else None
        if known and _contradicts(known, run):
            self._client.delete_run(run_id)
            known = None
        tags = {_STUDY: self._to.study, _IDENTITY: run.identity, _STATE: state} | run.tags
        if known:
            self._log(run, known)
        elif self._to.uri or run.status == "RUNNING":
            created = self._client.create_run(self.experiment, millis(run.started), tags, run.name)
            run_id = str(created.info.run_id)
            self._log(run, created)
        else:
            run_id = add_run(self._to, self.experiment, run, tags)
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
        new = (run.tags | {_STATE: run.state}).items() - known.data.tags.items()
        self._client.log_batch(run_id, metrics, params, [RunTag(*tag) for tag in new])
        if run.status == "RUNNING":
            self._client.update_run(run_id, run.status)
        else:
            self._client.set_terminated(run_id, run.status, millis(run.ended))

    def _experiment(self, name: str, artifacts: str | None) -> str:
        found = self._client.get_experiment_by_name(name)
        if not found:
            kind = {"mlflow.experimentKind": "custom_model_development"}  # opens on its runs
            return str(self._client.create_experiment(name, artifacts, kind))
        if found.lifecycle_stage == "deleted":
            self._client.restore_experiment(found.experiment_id)
        return str(found.experiment_id)

    def _existing_runs(self) -> dict[str, tuple[str, str | None, str]]:
        """The id, state and status of each identity's run. Whole runs would swell a long study."""
        runs = {}
        token = None
        while True:
            query = f"tags.`{_STUDY}` = '{self._to.study}'"
            page = self._client.search_runs([self.experiment], query, page_token=token)
            for run in page:
                tags = run.data.tags
                runs[tags[_IDENTITY]] = run.info.run_id, tags.get(_STATE), run.info.status
            if not (token := page.token):
                return runs


def _contradicts(known: Any, run: Run) -> bool:
    content = {name: key for name, key in run.tags.items() if name.startswith(CONTENT_TAG)}
    pairs = ((content, known.data.tags), (run.params, known.data.params))
    return any(old.get(name, value) != value for new, old in pairs for name, value in new.items())


def _own_database(to: Destination) -> str:
    if not to.database.exists():
        # Made apart, since MLflow cannot open a database whose creation was cut short.
        with tempfile.TemporaryDirectory() as scratch:
            draft = Path(scratch, "mlflow.db")
            MlflowClient(database_uri(draft))
            Place.at(to.database).write_bytes(draft.read_bytes())
    follow_folder(to)
    return database_uri(to.database)
