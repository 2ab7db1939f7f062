"""An output folder's own MLflow database. Only MLflow's client writes into it."""

import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import mlflow
from mlflow import MlflowClient
from platformdirs import user_cache_path

from sweep.errors import BadInput
from sweep.store.path import StorePath
from sweep.tracking.moved_folder import follow_move
from sweep.tracking.run import Destination, database_uri


def open_database(to: Destination, notes: list[str]) -> MlflowClient:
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
