"""A Ray cluster on the nodes of a Slurm job, for the length of one noisesweep command.

`cluster/slurm.sbatch` runs this on the job's first node, which becomes the head. Ray's ports are
chosen by the system and its folders are new, so jobs that share a node do not meet. Each node ends
its own processes, since `ray stop` would end those of the user's other jobs too.
"""

import os
import secrets
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sweep.engine.allotment import allotment
from sweep.engine.scratch import end_ray_processes, scratch_folder
from sweep.errors import BadInput
from sweep.privacy import environment, private

_COMMAND = [sys.executable, "-P", "-m", "sweep"]
_JOIN = "--join"
_SECONDS_TO_STOP = 15  # after 30, Slurm kills us too, and nothing could be tidied


class _TimeIsUp(KeyboardInterrupt):
    """The job's time limit is near."""


def _time_is_up(*_: object) -> None:
    raise _TimeIsUp


def run_on_all_nodes(arguments: list[str]) -> int:
    """Run noisesweep with these arguments, and give its exit status."""
    hosts = subprocess.check_output(["scontrol", "show", "hostnames"], text=True).split()
    if len(hosts) == 1:
        return _run(arguments, "")
    os.environ.update(RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex(32))
    asking = ["sinfo", "--noheader", f"--nodes={hosts[1]}", "--format=%o"]  # its network address
    peer = subprocess.check_output(asking, text=True).split()[0]
    with _node(peer, is_head=True) as address, _workers(address, hosts[1:]):
        print(f"Ray is up on {len(hosts)} nodes, with its head at {address}.", flush=True)
        return _run(arguments, address)


def _run(arguments: list[str], address: str) -> int:
    variables = os.environ | {"NOISESWEEP_ADDRESS": address, "RAY_ADDRESS": address}
    with subprocess.Popen([*_COMMAND, *arguments], env=variables) as command:
        try:
            return command.wait()
        except KeyboardInterrupt as stop:
            if isinstance(stop, _TimeIsUp):  # Slurm sends any other signal to the command as well
                command.terminate()
            # It stops as on Ctrl-C. But `scancel` ends Ray too, for which it would wait in vain.
            with suppress(subprocess.TimeoutExpired):
                command.wait(_SECONDS_TO_STOP)
            command.kill()
            raise


@contextmanager
def _workers(head: str, hosts: list[str]) -> Iterator[None]:
    """Each worker prints a line once it has joined, and leaves when its input closes."""
    srun = ["srun", f"--nodelist={','.join(hosts)}", f"--nodes={len(hosts)}"]
    srun += [f"--ntasks={len(hosts)}", "--export=ALL", "--kill-on-bad-exit=1", "--no-kill"]
    if cpus := os.environ.get("SLURM_CPUS_PER_TASK"):  # which Slurm 22 does not hand on
        srun.append(f"--cpus-per-task={cpus}")
    command = [*srun, sys.executable, "-P", "-m", "sweep.engine.slurm", _JOIN, head]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as step:
        joined = (line for line in step.stdout or () if line.strip() == _JOIN.encode())
        if not all(next(joined, None) for _ in hosts):
            raise BadInput("Ray did not start on every node of the job. The reason is above.")
        yield


def _join(head: str) -> int:
    with _node(head, is_head=False):
        print(_JOIN, flush=True)
        sys.stdin.read()
    return 0


@contextmanager
def _node(peer: str, is_head: bool) -> Iterator[str]:
    """Keep a node up here, on the network that leads to `peer`, and give the head's address."""
    with private(peer), scratch_folder(within="/tmp") as sockets, scratch_folder() as scratch:
        from ray._private.node import Node
        from ray._private.parameter import RayParams

        from sweep.engine.starting import resources_of, starting_node

        try:
            with starting_node(), environment({"TMPDIR": str(scratch)}):
                settings = RayParams(
                    node_ip_address=_own_address(towards=peer.partition(":")[0]),
                    gcs_address=None if is_head else peer,
                    temp_dir=str(sockets),
                    **resources_of(allotment()),
                )
                node = Node(settings, head=is_head, shutdown_at_exit=False, spawn_reaper=False)
            yield node.gcs_address
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)  # Slurm may send it more than once
            end_ray_processes(sockets)


def _own_address(towards: str) -> str:
    """Nothing is sent. The system only chooses a route."""
    with socket.socket(type=socket.SOCK_DGRAM) as route:
        route.connect((towards, 1))
        return str(route.getsockname()[0])


def main(arguments: list[str]) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    signal.signal(signal.SIGUSR1, _time_is_up)  # which the sbatch file asks for
    try:
        return _join(arguments[1]) if arguments[:1] == [_JOIN] else run_on_all_nodes(arguments)
    except BadInput as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("The job was stopped. Submit it again, and it goes on from here.", file=sys.stderr)
        return 128 + signal.SIGTERM


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
