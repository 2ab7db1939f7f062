"""Ray for the length of a `with`: the caller's, one at an address, or a private local one.

The engine uses a few of Ray's internals, so `pyproject.toml` allows only one minor release of it.
`tests/sweep/engine/test_ray_internals.py` lists them, and fails when one moves.
"""

import gc
import logging
import os
import signal
import socket
import sys
import tempfile
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import ray
from ray._private import ray_constants
from ray.exceptions import AuthenticationError
from ray.job_config import JobConfig
from ray.util.annotations import RayDeprecationWarning

from sweep.engine.allotment import allotment
from sweep.engine.data_helpers import without_data_helpers
from sweep.engine.scratch import end_ray_processes, scratch_folder
from sweep.engine.starting import resources_of, starting_node
from sweep.errors import BadInput
from sweep.privacy import cluster_address, environment, no_cloud_probe
from sweep.study.own.home import on_this_machine

_WORKER_START = "sweep.garbage.collect_less_often"
# A submitted job has these. They must not lead a private Ray to that job's cluster.
_NO_CLUSTER = {"RAY_ADDRESS": None, "RAY_JOB_CONFIG_JSON_ENV_VAR": None}


@contextmanager
def cluster(
    address: str | None, log: Path | None, cpus: int | None = None, largest_gb: float = 0
) -> Iterator[Path]:
    """Have Ray running, and give a scratch folder. Ray's own messages go to `log`.

    A private Ray takes at most `cpus`, and has room for one piece of work of `largest_gb`.
    """
    with ExitStack() as stack:
        # Ray makes sockets in here, and their paths must be short.
        scratch = stack.enter_context(scratch_folder(within="/tmp"))
        stack.enter_context(_logging_to(log or scratch / "ray.log"))
        # We pin Ray's version, so what a later one will remove is of no concern to users.
        stack.enter_context(
            warnings.catch_warnings(action="ignore", category=RayDeprecationWarning)
        )
        if not ray.is_initialized():
            stack.callback(end_ray_processes, scratch)
            stack.callback(_shut_down)
            with _keeping_sigterm():
                if remote := cluster_address(address):
                    _connect(remote)
                else:
                    stack.enter_context(on_this_machine())
                    stack.enter_context(environment(_NO_CLUSTER))
                    stack.enter_context(without_data_helpers())
                    _start_local(scratch, resources_of(allotment(cpus), largest_gb))
        yield scratch


def _start_local(scratch: Path, resources: dict[str, Any]) -> None:
    import_path = os.pathsep.join(str(Path(each).absolute()) for each in sys.path)
    ray_constants.ENABLE_RAY_CLUSTER = False  # read at import, which the caller may have done
    for_workers = {
        "HOME": str(Path.home()),
        "TMPDIR": tempfile.gettempdir(),
        "PYTHONPATH": import_path,
    }
    with no_cloud_probe(scratch), starting_node():
        ray.init(
            address="local",
            job_config=_job_config(),
            include_dashboard=False,
            log_to_driver=False,
            runtime_env={"env_vars": for_workers, "worker_process_setup_hook": _WORKER_START},
            _temp_dir=str(scratch),
            _memory=resources.pop("memory"),
            **resources,
        )


def _connect(address: str) -> None:
    try:
        server = urlsplit(f"//{address}".replace("//ray://", "//"))
        if server.port:  # Ray itself would go on trying for many minutes
            socket.create_connection((server.hostname, server.port), timeout=10).close()
        ray.init(address=address, job_config=_job_config(), log_to_driver=False)
    except (OSError, ValueError, RuntimeError, AuthenticationError) as error:
        raise BadInput(
            f"Cannot reach a Ray cluster at {address}: {error}\n"
            "To run on this machine, give --address local."
        ) from None


def _job_config() -> JobConfig:
    """Keep the working folder off the workers' import path.

    Ray puts it first there, except in a client's job, and a user's noise.py would then hide ours.
    """
    return JobConfig(_client_job=True)


def _shut_down() -> None:
    """If another thread collects one of Ray's references midway, Ray ends the whole process."""
    collecting = gc.isenabled()
    gc.collect()
    gc.disable()
    try:
        ray.shutdown()
    finally:
        if collecting:
            gc.enable()


@contextmanager
def _keeping_sigterm() -> Iterator[None]:
    """`ray.init` puts in a handler of its own."""
    handler = signal.getsignal(signal.SIGTERM)
    try:
        yield
    finally:
        if handler is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, handler)


@contextmanager
def _logging_to(log: Path) -> Iterator[None]:
    """Ray's libraries set up their loggers at import, so import them first."""
    handler = logging.FileHandler(log, "w", "utf-8")
    handler.setLevel(logging.INFO)
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    names = [name for name in logging.root.manager.loggerDict if name.split(".")[0] == "ray"]
    loggers = [
        each for each in map(logging.getLogger, names) if each.handlers or each.name == "ray"
    ]
    before = [(logger, logger.handlers, logger.propagate) for logger in loggers]
    for logger in loggers:
        logger.handlers, logger.propagate = [handler], False
    try:
        yield
    finally:
        for logger, handlers, propagate in before:
            logger.handlers, logger.propagate = handlers, propagate
        handler.close()
