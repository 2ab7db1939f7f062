"""MLflow's client, in a process of its own.

MLflow takes seconds to import. In the driver, all work would wait for that time, and MLflow would
rearrange the logging of whatever program has called us. The process stays until that program ends,
so a notebook pays for the import once. It forks for each command, which so starts with no state.
"""

import atexit
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import NamedTuple, Self

from sweep.garbage import collect_less_often
from sweep.tracking.run import Destination, Receipt, Run, StudyName

_SETTINGS = {
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",  # by default a dead server blocks for four minutes
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "20",
}


def _variables() -> dict[str, str]:
    return os.environ | _SETTINGS | {"TMPDIR": tempfile.gettempdir()}


class _Server(NamedTuple):
    process: subprocess.Popen[bytes]
    connection: Connection

    @classmethod
    def start(cls) -> "_Server":
        ours, theirs = Pipe()
        import_path = os.pathsep.join(filter(None, sys.path))
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                env=_variables() | {"PYTHONPATH": import_path},
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                process_group=0,  # it has to outlast Ctrl-C, to record it
            )
        return cls(process, ours)

    def stop(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.connection.close()


_idle: list[_Server] = []


@atexit.register
def _stop_idle_servers() -> None:
    while _idle:
        _idle.pop().stop()


class TrackerProcess:
    """Enter it within `sweep.privacy.private()`. It ends when the driver does, however that is."""

    def __init__(self, destination: Destination) -> None:
        self.destination = destination
        self._has_begun = self._awaits_answer = False

    def __enter__(self) -> Self:
        if _idle and _idle[-1].process.poll() is not None:
            _stop_idle_servers()
        self._server = _idle.pop() if _idle else _Server.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._awaits_answer:
            self._server.stop()
            return
        if self._has_begun:
            self._server.connection.send(None)
        _idle.append(self._server)

    def put(self, study: StudyName, run: Run) -> Receipt:
        """Write one run, and wait until that is done. Raises `RuntimeError` if MLflow fails."""
        connection, self._awaits_answer = self._server.connection, True
        if not self._has_begun:
            connection.send((self.destination, _variables(), Path.cwd()))
            self._has_begun = True
        connection.send((study, run))
        answer: Receipt | str = connection.recv()
        self._awaits_answer = False
        if isinstance(answer, str):
            raise RuntimeError(answer)
        return answer


def _serve() -> None:
    """Fork for each command, until the driver's end closes the connection."""
    connection = Connection(os.dup(0))
    collect_less_often()
    import mlflow.store.tracking.sqlalchemy_store  # noqa: F401

    import sweep.tracking.client  # noqa: F401

    while True:
        destination, variables, folder = connection.recv()
        if not (child := os.fork()):
            os.environ.clear()
            os.environ.update(variables)
            os.chdir(folder)
            _serve_command(connection, destination)
            os._exit(0)
        if os.waitpid(child, 0)[1]:
            os._exit(1)  # the driver then reads the end of the connection, and reports that


def _serve_command(connection: Connection, destination: Destination) -> None:
    from sweep.tracking.client import Tracker

    tracker = cache(Tracker)
    for study, run in iter(connection.recv, None):
        try:
            answer: Receipt | str = tracker(destination, study).put(run)
        except Exception as error:
            answer = str(error).strip()[:300] or repr(error)
        connection.send(answer)


if __name__ == "__main__":
    _serve()
