"""Ray for the length of a `with`: the caller's, one at an address, or a private local one."""

import gc
import logging
import signal
import socket
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import ray
from ray._private import ray_constants

from sweep.errors import BadInput
from sweep.privacy import environment, is_local, no_cloud_probe

_OBJECT_STORE_BYTES = 256 * 2**20  # documents go through the store, and never through Ray's memory
_LOCAL = {
    # After `kill -9`, Ray's agents would try for a minute to tell the dead head about it.
    "RAY_gcs_rpc_server_reconnect_timeout_s": "3",
    # The start would wait for workers that lack our runtime environment, and so are never used.
    "RAY_enable_worker_prestart": "0",
    "RAY_prestart_worker_first_driver": "0",
}


@contextmanager
def cluster(address: str | None, log: Path | None) -> Iterator[Path]:
    """Gives a scratch folder. Ray's chatter goes to `log`."""
    with ExitStack() as stack:
        # Ray makes sockets in here, and their paths must be short.
        folder = tempfile.TemporaryDirectory(prefix="ns-", dir="/tmp", ignore_cleanup_errors=True)
        scratch = Path(stack.enter_context(folder))
        stack.enter_context(_logging_to(log or scratch / "ray.log"))
        if not ray.is_initialized():
            stack.callback(_shut_down)
            with _keeping_sigterm():
                _start_local(scratch) if is_local(address) else _connect(address)
        yield scratch


def _start_local(scratch: Path) -> None:
    ray_constants.ENABLE_RAY_CLUSTER = False  # read at import, which the caller may have done
    home = str(Path.home())
    with no_cloud_probe(scratch), environment(_LOCAL):
        ray.init(
            address="local",
            include_dashboard=False,
            log_to_driver=False,
            object_store_memory=_OBJECT_STORE_BYTES,
            runtime_env={"env_vars": {"HOME": home}},
            _temp_dir=str(scratch),
        )


def _connect(address: str | None) -> None:
    try:
        server = urlsplit(f"//{address}".replace("//ray://", "//"))
        if server.port:  # Ray itself would go on trying for many minutes
            socket.create_connection((server.hostname, server.port), timeout=10).close()
        ray.init(address=address, log_to_driver=False)
    except (OSError, ValueError) as error:
        raise BadInput(f"Cannot reach a Ray cluster at {address}: {error}") from None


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
