"""MLflow's own UI on a folder's database. It listens on loopback, for this user alone."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sweep.errors import BadInput
from sweep.privacy import private
from sweep.store.folder import Folder
from sweep.tracking.run import database_uri

_HOST = "127.0.0.1"
_USUAL_PORT = 5000


@contextmanager
def serving(
    folder: Folder, port: int | None, address: str
) -> Iterator[tuple[str, subprocess.Popen[bytes]]]:
    """Give the server's address, followed by this one, once it answers."""
    chosen = _free(port) if port else _free(_USUAL_PORT) or _free(0)
    if not chosen:
        raise BadInput(f"Port {port} is in use. Choose another with --port.")
    command = [sys.executable, "-P", "-m", "mlflow", "server", "--app-name", "noisesweep"]
    command += ["--uvicorn-opts", "--no-proxy-headers"]  # a header could name another client
    command += ["--host", _HOST, "--port", str(chosen)]
    command += ["--backend-store-uri", database_uri(folder.database), "--workers", "1"]
    log = folder.path / "mlflow.log"
    with private(), log.open("wb") as file:
        variables = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
        server = subprocess.Popen(
            command, cwd=folder.path, env=variables, stdout=file, stderr=file, process_group=0
        )
    try:
        while not _answers(chosen):
            if server.poll() is not None:
                raise BadInput(f"MLflow's server did not start. See {log}.")
            time.sleep(0.2)
        yield f"http://{_HOST}:{chosen}/{address}", server
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGTERM)
        server.wait()


def _free(port: int) -> int | None:
    with suppress(OSError), socket.create_server((_HOST, port)) as probe:
        return int(probe.getsockname()[1])
    return None


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((_HOST, port)) == 0
