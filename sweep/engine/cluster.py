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
from urllib.parse import urlsplit

import ray
from ray._private import node, ray_constants
from ray.job_config import JobConfig
from ray.util.annotations import RayDeprecationWarning

from sweep.engine.scratch import scratch_folder
from sweep.errors import BadInput
from sweep.privacy import environment, is_local, no_cloud_probe
from sweep.study.own.home import on_this_machine

_OBJECT_STORE_BYTES = 256 * 2**20  # documents go through the store, and never through Ray's memory
_WORKER_START = "sweep.garbage.collect_less_often"
_LOCAL = {
    # After `kill -9`, Ray's agents would try for a minute to tell the dead head about it.
    "RAY_gcs_rpc_server_reconnect_timeout_s": "3",
    # The start would wait for workers that lack our runtime environment, and so are never used.
    "RAY_enable_worker_prestart": "0",
    "RAY_prestart_worker_first_driver": "0",
    # There is no dashboard to show these.
    "RAY_enable_metrics_collection": "0",
    "RAY_task_events_report_interval_ms": "0",
}


@contextmanager
def cluster(address: str | None, log: Path | None) -> Iterator[Path]:
    """Have Ray running, and give a scratch folder. Ray's own messages go to `log`."""
    with ExitStack() as stack:
        # Ray makes sockets in here, and their paths must be short.
        scratch = stack.enter_context(scratch_folder(within="/tmp"))
        stack.enter_context(_logging_to(log or scratch / "ray.log"))
        # We pin Ray's version, so what a later one will remove is of no concern to users.
        stack.enter_context(
            warnings.catch_warnings(action="ignore", category=RayDeprecationWarning)
        )
        if not ray.is_initialized():
            stack.callback(_shut_down)
            if is_local(address):
                stack.enter_context(on_this_machine())
            with _keeping_sigterm():
                _start_local(scratch) if is_local(address) else _connect(address)
        yield scratch


def _start_local(scratch: Path) -> None:
    import_path = os.pathsep.join(str(Path(each).absolute()) for each in sys.path)
    ray_constants.ENABLE_RAY_CLUSTER = False  # read at import, which the caller may have done
    for_workers = {
        "HOME": str(Path.home()),
        "TMPDIR": tempfile.gettempdir(),
        "PYTHONPATH": import_path,
    }
    try:
        with no_cloud_probe(scratch), environment(_LOCAL), _without_idle_helpers():
            ray.init(
                address="local",
                job_config=_job_config(),
                include_dashboard=False,
                log_to_driver=False,
                object_store_memory=_OBJECT_STORE_BYTES,
                runtime_env={"env_vars": for_workers, "worker_process_setup_hook": _WORKER_START},
                _temp_dir=str(scratch),
            )
    except Exception as error:  # Ray raises a bare Exception if one of its processes is late
        cause = " ".join(str(error).split())[:300] or type(error).__name__
        raise BadInput(
            f"Ray did not start: {cause}\nAll that was computed is kept. Check that /tmp and "
            "/dev/shm have room and that no RAY_ variable is wrong, and run the command again."
        ) from None


@contextmanager
def _without_idle_helpers() -> Iterator[None]:
    """Leave out three processes that take seconds to start and have no work in a local Ray.

    They are the dashboard's server, the autoscaler, and the one that would send the workers' logs
    to this process. That halves Ray's start, and `ray.init` has no option for it.
    """
    with ExitStack() as stack:
        for name in ("start_api_server", "start_monitor", "start_log_monitor"):
            stack.callback(setattr, node.Node, name, getattr(node.Node, name))
            setattr(node.Node, name, lambda *_, **__: None)
        yield


def _connect(address: str | None) -> None:
    try:
        server = urlsplit(f"//{address}".replace("//ray://", "//"))
        if server.port:  # Ray itself would go on trying for many minutes
            socket.create_connection((server.hostname, server.port), timeout=10).close()
        ray.init(address=address, job_config=_job_config(), log_to_driver=False)
    except (OSError, ValueError) as error:
        raise BadInput(f"Cannot reach a Ray cluster at {address}: {error}") from None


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
