"""MLflow records the absolute path of each run's artifacts, and its client cannot change one.

So when an output folder has been moved, each experiment is copied to one that has the new path.
MLflow has no call for that, and making the runs again from the store would lose the user's notes
and the cells that have left the study. The old experiment goes to MLflow's deleted ones.
"""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Param

from sweep.tracking.run import PARENT_TAG


def follow_move(client: MlflowClient, artifacts: Path) -> None:
    """Do nothing, unless an experiment's artifacts are recorded at another folder's path."""
    for old in client.search_experiments():
        location = old.artifact_location
        if location.endswith(f"/{artifacts.name}") and location != artifacts.as_uri():
            _move_experiment(client, old, artifacts)


def all_runs(client: MlflowClient, experiment: str, query: str = "") -> Iterator[Any]:
    token = None
    while True:
        page = client.search_runs([experiment], query, page_token=token)
        yield from page
        if not (token := page.token):
            return


def _move_experiment(client: MlflowClient, old: Any, artifacts: Path) -> None:
    """The old experiment stays whole until its copy is, so a move that is cut short starts anew."""
    draft = f"{old.name} (being moved from experiment {old.experiment_id})"
    if unfinished := client.get_experiment_by_name(draft):
        _retire(client, unfinished)
    new = client.create_experiment(draft, artifacts.as_uri(), old.tags)
    new_ids: dict[str, str] = {}
    runs = all_runs(client, old.experiment_id)
    for run in sorted(runs, key=lambda run: PARENT_TAG in run.data.tags):  # parents first
        new_ids[run.info.run_id] = _copy_run(client, run, new, new_ids)
        if (artifacts / run.info.run_id).is_dir():
            shutil.copytree(artifacts / run.info.run_id, artifacts / new_ids[run.info.run_id])
    _retire(client, old)
    client.rename_experiment(new, old.name)
    for old_id in new_ids:
        shutil.rmtree(artifacts / old_id, ignore_errors=True)


def _copy_run(client: MlflowClient, run: Any, experiment: str, new_ids: dict[str, str]) -> str:
    info, tags = run.info, dict(run.data.tags)
    if tags.get(PARENT_TAG) in new_ids:
        tags[PARENT_TAG] = new_ids[tags[PARENT_TAG]]
    new_id = str(client.create_run(experiment, info.start_time, tags).info.run_id)
    histories = (client.get_metric_history(info.run_id, name) for name in run.data.metrics)
    metrics = [metric for history in histories for metric in history]
    client.log_batch(new_id, metrics, [Param(*pair) for pair in run.data.params.items()])
    if info.status != "RUNNING":
        client.set_terminated(new_id, info.status, info.end_time)
    return new_id


def _retire(client: MlflowClient, experiment: Any) -> None:
    """A deleted experiment keeps its name, so it is renamed first."""
    number = experiment.experiment_id
    client.rename_experiment(number, f"{experiment.name} (experiment {number}, before a move)")
    client.delete_experiment(number)
