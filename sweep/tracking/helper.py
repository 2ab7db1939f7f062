"""The tracker in a process of its own.

MLflow takes seconds to import and to make its database. In the driver, Ray Tune would wait for that
time, and MLflow would rearrange the logging of whatever program has called us.
"""

import gc
import os
import pickle
import subprocess
import sys
from contextlib import suppress
from functools import cache

from sweep.tracking.run import Destination, Run

_SETTINGS = {
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",  # by default a dead server blocks for four minutes
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "20",
}


class Helper:
    """Start it within `sweep.privacy.private()`. It ends when the driver does, however that is."""

    def __init__(self, destination: Destination) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            env=os.environ | _SETTINGS | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            process_group=0,  # it has to outlast Ctrl-C, to record it
        )
        self._destination = destination

    def put(self, run: Run) -> str:
        """Gives the run's id."""
        assert self._process.stdin and self._process.stdout
        pickle.dump((self._destination, run), self._process.stdin)
        self._process.stdin.flush()
        run_id, problem = pickle.load(self._process.stdout)
        if problem:
            raise RuntimeError(problem)
        return str(run_id)

    def close(self) -> None:
        with suppress(BrokenPipeError), self._process:
            self._process.kill()  # it has answered, so it has nothing left to write


def _serve() -> None:
    answers = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # whatever a library prints is no answer
    gc.set_threshold(100_000)
    from sweep.tracking.client import Tracker

    tracker = cache(Tracker)
    while True:
        destination, run = pickle.load(sys.stdin.buffer)
        try:
            answers.write(pickle.dumps((tracker(destination).put(run), None)))
        except Exception as error:
            answers.write(pickle.dumps((None, str(error).strip()[:300] or repr(error))))


if __name__ == "__main__":
    _serve()
