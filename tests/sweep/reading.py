"""An output folder, read as a user would."""

import pandas as pd

from sweep.privacy import private
from sweep.tracking.run import database_uri


def scores(out):
    """`results.csv`, without what differs from run to run."""
    return pd.read_csv(out / "results.csv").drop(columns="seconds")


def mlflow_runs(out, uri=None):
    """The client, the study's run and its children, without those that hold curves."""
    with private():
        from mlflow import MlflowClient

        client = MlflowClient(uri or database_uri(out / "mlflow.db"))
        runs = client.search_runs([each.experiment_id for each in client.search_experiments()])
    [parent] = [run for run in runs if "mlflow.parentRunId" not in run.data.tags]
    children = [
        run for run in runs if run.data.tags.get("mlflow.parentRunId") == parent.info.run_id
    ]
    assert len(children) == len(runs) - 1
    return client, parent, [run for run in children if "mlflow.runColor" not in run.data.tags]


def stored_scores(out):
    return {path.name: path.stat().st_mtime_ns for path in (out / "store/scores").glob("*.json")}
