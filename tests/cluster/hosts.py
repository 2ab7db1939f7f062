"""Hosts on one machine. Each has its own processes and /tmp, a daemon, and no route out."""

import os
import shlex
import shutil
import site
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

LAPTOP = "10.77.0.1"
HOSTS = {"head": "10.77.0.2", "worker-1": "10.77.0.3", "worker-2": "10.77.0.4"}

_BOOT = """
hostname {name}
mount --bind hosts /etc/hosts; mount -t tmpfs none /dev/shm; mount -t tmpfs none /run
mount --bind {name}/tmp /tmp
until ip link show eth0 >/dev/null 2>&1; do sleep 0.1; done
ip link set lo up; ip address add {address}/24 dev eth0; ip link set eth0 up
{daemon} &
wait
"""
_SSHD = """
mount -c --bind passwd /etc/passwd; mount -c --bind $(hostname)/home /mnt
mkdir /run/sshd; cp key /run/host_key
/usr/sbin/sshd -D -e -f /dev/null -h /run/host_key -o StrictModes=no -o UsePAM=yes"""
WATCHED = """
import os, socket, time, zlib
from pathlib import Path

class Watched(Votes):
    "Each rehearsal adds its own function `before_fit`."

    def __init__(self, seed):
        super().__init__()
        self.seed = seed

    def fit(self, texts, labels):
        before_fit(self.seed, texts)
        super().fit(texts, labels)
"""


def until(condition):
    deadline = time.monotonic() + 1200
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(3)


def wait_for_port(address, port):
    for _ in range(600):
        with suppress(OSError), socket.create_connection((address, port), 1):
            return
        time.sleep(0.2)
    raise TimeoutError(f"nothing answers at {address}:{port}")


def boot_with_sshd(folder, variables):
    """Each host has its own home. The login key is `folder/key`."""
    _shell(f"ssh-keygen -q -t ed25519 -N '' -f {folder}/key")
    others = Path("/etc/passwd").read_text().splitlines()[1:]
    (folder / "passwd").write_text("\n".join(["root:x:0:0::/mnt:/bin/bash", *others, ""]))
    for name in HOSTS:
        _furnish(folder / name / "home", folder / "key.pub", variables)
    return boot(folder, _SSHD, port=22)


def boot(folder, daemon, port):
    """Gives each host's process, once its daemon listens."""
    assert os.getpid() == 1 and not _shell("ip route"), "start this with `make rehearse`"
    _shell("ip link set lo up; ip link add name lan type bridge; ip link set lan up")
    _shell(f"ip address add {LAPTOP}/24 dev lan")
    names = {"localhost": "127.0.0.1"} | HOSTS
    (folder / "hosts").write_text("".join(f"{ip} {name}\n" for name, ip in names.items()))

    running = {}
    for name, address in HOSTS.items():
        (folder / name / "tmp").mkdir(parents=True)
        own = ["--net", "--pid", "--mount", "--uts", "--ipc", "--mount-proc", "--kill-child"]
        script = _BOOT.format(name=name, address=address, daemon=daemon)
        with (folder / name / "log").open("w") as log:
            host = subprocess.Popen(
                ["unshare", *own, "bash", "-ec", script], cwd=folder, stderr=log
            )
        while Path(f"/proc/{host.pid}/ns/net").readlink() == Path("/proc/1/ns/net").readlink():
            time.sleep(0.05)
        _shell(f"ip link add name {name} up master lan type veth peer name eth0 netns {host.pid}")
        wait_for_port(address, port)
        running[name] = host
    return running


def cut_power(hosts, name):
    """The link goes first, so that no other host is told that its connections have closed."""
    _shell(f"ip link set {name} down")
    hosts[name].kill()


def _furnish(home, public_key, variables):
    """With no index to install from, a host's pip finds the libraries in this environment."""
    (home / ".ssh").mkdir(parents=True)
    shutil.copy(public_key, home / ".ssh/authorized_keys")
    [libraries] = site.getsitepackages()
    packages = home / "noisesweep/.venv" / Path(libraries).relative_to(sys.prefix)
    packages.mkdir(parents=True)
    (packages / "libraries.pth").write_text(libraries)
    (home / "bin").mkdir()
    for command in ("ray", "mlflow"):
        _, script = Path(sys.prefix, "bin", command).read_text().split("\n", 1)
        (home / "bin" / command).write_text(f"#!/mnt/noisesweep/.venv/bin/python\n{script}")
        (home / "bin" / command).chmod(0o755)
    variables = variables | {
        "PATH": f"/mnt/bin:{sys.base_prefix}/bin:/usr/sbin:/usr/bin:/bin",
        "PIP_NO_INDEX": "1",
        "PIP_NO_BUILD_ISOLATION": "0",  # which, in pip's reading, turns isolation off
    }
    lines = [f"export {name}={shlex.quote(value)}\n" for name, value in variables.items()]
    (home / ".bashrc").write_text("".join(lines))


def _shell(command):
    return subprocess.run(["bash", "-ec", command], check=True, stdout=subprocess.PIPE).stdout
