"""A local run, traced inside a network namespace that has no route out."""

import ipaddress
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.support import COMMAND, ISOLATED, write_study
from tests.sweep.reading import mlflow_runs

# These say where the code under test and its compiled kernels are.
SAME_CODE = ("PYTHONPATH", "NUMBA_CACHE_DIR", "NUMBA_BOUNDSCHECK")


@pytest.fixture
def traced(tmp_path):
    """Runs a command, and gives the addresses that its process tree binds and tries to reach."""
    if not shutil.which("unshare"):
        pytest.skip("needs unshare")
    if subprocess.run([*ISOLATED, "strace", "true"], capture_output=True).returncode:
        pytest.skip("needs a network namespace, ip and strace")
    (tmp_path / "home").mkdir()

    def run(command):
        # Little is inherited: a switch set outside, or a sign of CI, would hide what is tested.
        variables = {"PATH": os.environ["PATH"], "HOME": str(tmp_path / "home"), "LANG": "C.UTF-8"}
        variables |= {name: os.environ[name] for name in SAME_CODE if name in os.environ}
        calls = "trace=bind,connect,sendto,sendmsg,sendmmsg"
        strace = ["strace", "-f", "--seccomp-bpf", "-s0", "-e", calls, "-o", tmp_path / "trace"]
        command = [*ISOLATED, *strace, *command]
        done = subprocess.run(
            command, cwd=tmp_path, env=variables, capture_output=True, timeout=400
        )
        assert done.returncode == 0, done.stderr
        bound, reached = set(), set()
        for line in (tmp_path / "trace").read_text().splitlines():
            for text in re.findall(r'(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"', line):
                address = ipaddress.ip_address(text)
                (bound if " bind(" in line else reached).add(
                    getattr(address, "ipv4_mapped", None) or address
                )
        return bound, reached

    return run


def beyond_loopback(addresses):
    return {str(address) for address in addresses if not address.is_loopback}


def test_the_trace_sees_what_a_child_process_attempts(traced):
    child = (
        "import socket; socket.socket().bind(('', 0)); socket.socket().connect_ex(('192.0.2.1', 9))"
    )
    bound, reached = traced(["sh", "-c", '"$0" -c "$1"; true', sys.executable, child])
    assert (beyond_loopback(bound), beyond_loopback(reached)) == ({"0.0.0.0"}, {"192.0.2.1"})


def test_a_local_run_listens_on_loopback_alone_and_tries_nothing_beyond_it(traced, tmp_path):
    """None of its processes is forked, so it also shows that none imports a user's noise.py."""
    study = write_study(tmp_path, levels=[0.5], seeds=[0], evaluate=["clean"])
    (tmp_path / "sweep").mkdir()
    for name in ("noise.py", "trainables.py", "sweep/__init__.py"):
        (tmp_path / name).write_text("raise ImportError('a file of the user, which hides ours')")
    bound, reached = traced(
        [*COMMAND, "run", study, "--out", tmp_path / "out", "--address", "local"]
    )
    assert bound and reached
    assert (beyond_loopback(bound), beyond_loopback(reached)) == (set(), set())
    assert not (tmp_path / "home/ray_bootstrap_config.yaml").exists()
    assert [run.info.status for run in mlflow_runs(tmp_path / "out")[2]] == ["FINISHED"]
