"""Start the fork server, once for all of pytest's workers. `sitecustomize.py` says why."""

import os
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from sweep.privacy import environment
from tests.forking.sitecustomize import SERVER


def pytest_configure(config):
    if sys.platform != "linux":
        return
    sys.path.append(hook := str(Path(__file__).parent))
    if SERVER in os.environ:
        return
    config.add_cleanup((stack := ExitStack()).close)
    address = stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")) + "/socket"
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        server = subprocess.Popen(
            [sys.executable, "-m", "tests.forking.fork_server", str(listener.fileno())],
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            cwd=config.rootpath,
            process_group=0,
        )
    stack.callback(stack.enter_context(server).kill)
    import_path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), hook]))
    stack.enter_context(environment({SERVER: address, "PYTHONPATH": import_path}))
