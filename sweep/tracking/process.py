"""MLflow's client, in a process of its own.

MLflow takes seconds to import. In the driver, all work would wait for that time, and MLflow would
rearrange the logging of whatever program has called us.
"""

import gc
import os
import pickle
import subprocess
import sys
from contextlib import suppress
from functools import cache
from typing import Self

from sweep.tracking.run import Destination, Receipt, Run, StudyName

_SETTINGS = {
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",  # by default a dead server blocks for four minutes
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "20",
}


class TrackerProcess:
    """Enter it within `sweep.privacy.private()`. It ends when the driver does, however that is."""

    def __init__(self, destination: Destination) -> None:
        self.destination = destination

    def __enter__(self) -> Self:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            env=os.environ | _SETTINGS | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            process_group=0,  # it has to outlast Ctrl-C, to record it
        )
        self._send(self.destination)
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(BrokenPipeError), self._process:
            self._process.kill()  # it has answered, so it has nothing left to write

    def put(self, study: StudyName, run: Run) -> Receipt:
        """Write one run, and wait until that is done. Raises `RuntimeError` if MLflow fails."""
        assert self._process.stdout
        self._send((study, run))
        answer: Receipt | str = pickle.load(self._process.stdout)
        if isinstance(answer, str):
            raise RuntimeError(answer)
        return answer

    def _send(self, message: object) -> None:
        assert self._process.stdin
        pickle.dump(message, self._process.stdin)
        self._process.stdin.flush()


def _serve() -> None:
    answers = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # whatever a library prints is no answer
    gc.set_threshold(100_000)
    destination = pickle.load(sys.stdin.buffer)
    from sweep.tracking.client import Tracker

    tracker = cache(Tracker)
    while True:
        study, run = pickle.load(sys.stdin.buffer)
        try:
            answers.write(pickle.dumps(tracker(destination, study).put(run)))
        except Exception as error:
            answers.write(pickle.dumps(str(error).strip()[:300] or repr(error)))


if __name__ == "__main__":
    _serve()
