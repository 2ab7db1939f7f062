"""The start of a Ray node of our own, on a laptop or in a Slurm job.

Ray gives each of its processes 15 to 60 seconds to answer, and then gives up. On a busy machine
they take longer, so we wait for as long as they are alive.
"""

import os
import re
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from subprocess import Popen
from typing import Any, cast

from ray._private import node, services

from sweep.engine.allotment import Allotment
from sweep.errors import BadInput
from sweep.privacy import environment

_GB = 2**30
_PATIENCE_SECONDS = 1800
_VARIABLES = {
    # The start would wait for workers that lack our runtime environment, and so are never used.
    "RAY_enable_worker_prestart": "0",
    "RAY_prestart_worker_first_driver": "0",
    # There is no dashboard to show these.
    "RAY_enable_metrics_collection": "0",
    "RAY_task_events_report_interval_ms": "0",
    "RAY_worker_niceness": "0",  # or workers would get a thirtieth of what other programs get
    "RAY_enable_pipe_based_agent_to_parent_health_check": "1",
    "RAY_agent_register_timeout_ms": f"{_PATIENCE_SECONDS}000",
    "RAY_gcs_rpc_server_connect_timeout_s": f"{_PATIENCE_SECONDS}",
    "RAY_gcs_rpc_server_reconnect_timeout_s": f"{_PATIENCE_SECONDS}",
    "RAY_gcs_server_request_timeout_seconds": f"{_PATIENCE_SECONDS}",
    "RAY_worker_register_timeout_seconds": f"{_PATIENCE_SECONDS}",
    "RAY_health_check_timeout_ms": "60000",  # a node counts as lost after five of these
}
# These take seconds to start and would have no work: the dashboard's server, the autoscaler, and
# the process that sends the workers' logs to the driver. `ray.init` has no option for it.
_IDLE_HELPERS = ("start_api_server", "start_monitor", "start_log_monitor")


def resources_of(allotted: Allotment, largest_gb: float = 0) -> dict[str, Any]:
    """Give a node's resources, under Ray's names. Left alone, Ray takes the whole machine."""
    has_no_card = "SLURM_JOB_ID" in os.environ and "CUDA_VISIBLE_DEVICES" not in os.environ
    return {
        "num_cpus": allotted.cores,
        "num_gpus": 0 if has_no_card else None,
        "memory": int(allotted.gb_for_workers(largest_gb) * _GB),
        # Documents go through the store, and never through Ray's memory. It needs 75 MB at least.
        "object_store_memory": int(min(max(allotted.memory_gb / 16, 0.08), 0.25) * _GB),
    }


@contextmanager
def starting_node() -> Iterator[None]:
    """Make the node that is started during a `with` lean and patient, and explain its failure."""
    started: list[Popen[bytes]] = []
    start_process = services.start_ray_process

    def start(command: list[str], *arguments: Any, **options: Any) -> Any:
        if command[0] == services.RAYLET_EXECUTABLE:
            command = _not_awaiting_agents(command)
        with _postponing_stops():
            info = start_process(command, *arguments, **options)
            started.append(info.process)
        return info

    with (
        environment({x: os.getenv(x, ours) for x, ours in _VARIABLES.items()}),
        replacing(node.Node, **dict.fromkeys(_IDLE_HELPERS, nothing)),
        replacing(services, start_ray_process=start),
        replacing(services, get_node=_patiently(services.get_node, started)),
        replacing(node, wait_for_persisted_port=_patiently(node.wait_for_persisted_port, started)),
    ):
        try:
            yield
        except Exception as error:  # Ray raises errors of many kinds here, and a bare Exception
            cause = " ".join(str(error).split())[:400] or type(error).__name__
            raise BadInput(
                f"Ray did not start: {cause}\nAll that was computed is kept. Check that /tmp and "
                "/dev/shm have room and that no RAY_ variable is wrong, and run the command again."
            ) from None


@contextmanager
def replacing(owner: object, **values: object) -> Iterator[None]:
    """Replace attributes of one of Ray's modules or classes, for the length of a `with`."""
    with ExitStack() as stack:
        for name, value in values.items():
            stack.callback(setattr, owner, name, vars(owner)[name])
            setattr(owner, name, value)
        yield


def nothing(*_: object, **__: object) -> None: ...


@contextmanager
def _postponing_stops() -> Iterator[None]:
    """Handle Ctrl-C and Slurm's signals only at the end of a `with`.

    Ray starts its processes with a fork. Python ignores an interrupt in the hooks that it runs
    around one, and `logging` then keeps its lock, so that the run would hang.
    """
    came: list[int] = []
    stops = (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1)
    try:
        with ExitStack() as stack:
            for stop in stops if threading.current_thread() is threading.main_thread() else ():
                if callable(handler := signal.getsignal(stop)):
                    stack.callback(signal.signal, stop, handler)
                    signal.signal(stop, lambda number, _: came.append(number))
            yield
    finally:
        for number in came:
            signal.raise_signal(number)


def _not_awaiting_agents(raylet: list[str]) -> list[str]:
    """Change the command of the raylet, which crashes if an agent takes 15 s to tell it a port.

    The agent for runtime environments is given its port. The dashboard's would have no work, so
    `cat` takes its place, which ends when the raylet's pipe closes. It must outlast Ctrl-C, or the
    raylet would end with it, and take the driver along.
    """
    with socket.socket() as trial:
        trial.bind(("127.0.0.1", 0))
        port = trial.getsockname()[1]
    unused = ("metrics_agent", "metrics_export", "dashboard_agent_listen")
    return [
        *(re.sub(r"(--runtime.env.agent.port=)0", rf"\g<1>{port}", each) for each in raylet),
        *(f"--{name}_port=-1" for name in unused),
        "--dashboard_agent_command=sh -c \"trap '' INT; exec cat\"",
    ]


def _patiently(ask: Callable[..., Any], started: list[Popen[bytes]]) -> Callable[..., Any]:
    def ask_until_answered(*arguments: Any, **options: Any) -> Any:
        while True:
            try:
                return ask(*arguments, **options)
            except (RuntimeError, TimeoutError):
                for ended in (each for each in started if each.poll() is not None):
                    raise ChildProcessError(_last_words(ended)) from None
            time.sleep(0.1)

    return ask_until_answered


def _last_words(process: Popen[bytes]) -> str:
    program, *options = cast(list[str], process.args)
    logs = [Path(each.partition("=")[2]) for each in options if "err_filepath=" in each]
    said = "".join(log.read_text(errors="replace") for log in logs if log.exists())
    return f"its {Path(program).name} has ended. {said}"
