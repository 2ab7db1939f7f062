"""MLflow's client, in a process of its own.

MLflow takes seconds to import, which is longer than all the work of a small audit. In its own
process that time passes while the work goes on, and MLflow leaves the caller's logging alone. A
pool from `multiprocessing` will not do: it runs the user's script again, and dies on Ctrl-C.
"""

import atexit
import os
import sqlite3
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from multiprocessing.connection import Connection, Pipe
from typing import Self

from sweep.garbage import collect_less_often
from sweep.tracking.run import Destination, Receipt, Run, StudyName

_DEFAULTS = {
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",  # or a dead server would block for four minutes
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "20",
}


class TrackerProcess:
    """Enter it within `sweep.privacy.private()`. It ends when the driver does, however that is.

    One that wrote to a folder's own database serves the next command too, so a notebook pays for
    the import once. One for a URI is new each time, since it reads the caller's credentials.
    """

    def __init__(self, destination: Destination) -> None:
        self.destination, self._awaits_answer = destination, False

    def __enter__(self) -> Self:
        while _idle and not self.destination.uri:
            self._process, self._connection = _idle.pop()
            if self._process.poll() is None:
                return self
        self._connection, theirs = Pipe()
        import_path = os.pathsep.join(filter(None, sys.path))
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                env=_DEFAULTS | dict(os.environ) | {"PYTHONPATH": import_path},
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                process_group=0,  # it has to outlast Ctrl-C, to record it
            )
        return self

    def __exit__(self, *_: object) -> None:
        if self._awaits_answer or self.destination.uri or self._process.poll() is not None:
            _stop(self._process, self._connection)
        else:
            self._connection.send(None)
            _idle.append((self._process, self._connection))

    def put(self, study: StudyName, runs: Sequence[Run]) -> Receipt:
        """Write runs, and wait until that is done. Raises `RuntimeError` if MLflow fails."""
        self._awaits_answer = True
        self._connection.send((self.destination, study, runs))
        answer: Receipt | str = self._connection.recv()
        self._awaits_answer = False
        if isinstance(answer, str):
            raise RuntimeError(answer)
        return answer


_idle: list[tuple[subprocess.Popen[bytes], Connection]] = []


def _stop(process: subprocess.Popen[bytes], connection: Connection) -> None:
    process.kill()
    process.wait()
    connection.close()


@atexit.register
def _stop_idle() -> None:
    for each in _idle:
        _stop(*each)


def _skip_waiting_for_the_disk(connection: object, _: object) -> None:
    """MLflow commits six times for each run, and waiting for the disk took most of its time.

    A killed process still leaves the database whole. After a power cut it can be made again.
    """
    if isinstance(connection, sqlite3.Connection):
        connection.execute("PRAGMA synchronous = OFF")


def _serve() -> None:
    """Answer until the driver's end closes the connection. None ends one command's runs."""
    connection = Connection(os.dup(0))
    collect_less_often()
    from sqlalchemy import Engine, event

    from sweep.tracking.client import Tracker

    databases: set[Engine] = set()
    event.listen(Engine, "engine_connect", lambda opened: databases.add(opened.engine))
    event.listen(Engine, "connect", _skip_waiting_for_the_disk)
    while True:
        tracker = cache(Tracker)
        for destination, study, runs in iter(connection.recv, None):
            try:
                answer: Receipt | str = tracker(destination, study).put(runs)
            except Exception as error:
                answer = str(error).strip()[:300] or repr(error)
            connection.send(answer)
        # MLflow would keep each one open, and a folder may be made anew before the next command.
        while databases:
            databases.pop().dispose()


if __name__ == "__main__":
    _serve()
