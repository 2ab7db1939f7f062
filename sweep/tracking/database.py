"""What is done to an output folder's own MLflow database without MLflow's client."""

import sqlite3
import uuid
from contextlib import closing

from sweep.tracking.run import Destination, Run, millis


def add_run(to: Destination, experiment: str, run: Run, tags: dict[str, str]) -> str:
    """A run that has ended, in one transaction. The client takes seven, and 25 ms or more."""
    run_id, ended = uuid.uuid4().hex, millis(run.ended)
    artifacts = to.artifacts / run_id / "artifacts"
    artifacts.mkdir(parents=True)
    for name, content in run.files.items():
        (artifacts / name).write_bytes(content)

    info = {
        "name": run.name,
        "experiment_id": experiment,
        "status": run.status,
        "start_time": millis(run.started),
        "end_time": ended,
        "artifact_uri": artifacts.as_uri(),
        "lifecycle_stage": "active",
        "source_type": "UNKNOWN",
        "user_id": "unknown",
    }
    metrics = [
        {"key": name, "value": value, "step": step, "timestamp": ended, "is_nan": False}
        for name, value, step in run.metrics
    ]
    tables = {
        "runs": [info],
        "params": _pairs(run.params),
        "tags": _pairs(tags | {"mlflow.runName": run.name}),
        "metrics": metrics,
        "latest_metrics": list({row["key"]: row for row in metrics}.values()),
    }
    with closing(sqlite3.connect(to.database, timeout=20)) as database, database:
        for table, rows in tables.items():
            for row in rows:
                columns, blanks = ", ".join(row), ", ".join("?" * len(row))
                insert = f"INSERT INTO {table} (run_uuid, {columns}) VALUES (?, {blanks})"
                database.execute(insert, [run_id, *row.values()])
    return run_id


def follow_folder(to: Destination) -> None:
    """MLflow records absolute paths, and the folder may have been moved."""
    columns = {"experiments": "artifact_location", "runs": "artifact_uri"}
    with closing(sqlite3.connect(to.database)) as database, database:
        rows = database.execute("SELECT DISTINCT artifact_location FROM experiments").fetchall()
        for (old,) in rows:
            if old.endswith(f"/{to.artifacts.name}") and old != to.artifacts.as_uri():
                for table, column in columns.items():
                    change = f"UPDATE {table} SET {column} = replace({column}, ?, ?)"
                    database.execute(change, [old, to.artifacts.as_uri()])


def _pairs(values: dict[str, str]) -> list[dict[str, object]]:
    return [{"key": key, "value": value} for key, value in values.items()]
