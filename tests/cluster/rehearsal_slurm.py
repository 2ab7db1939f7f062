"""`cluster/slurm.sbatch` on a real Slurm of three nodes: `make rehearse-slurm`.

It needs root and Debian's slurm-wlm. The nodes share /mnt, and nothing else that can be written.
"""

import os
import socket
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pandas as pd
import psutil
import pytest

from sweep.privacy import private
from tests.cluster.files import CHECKOUT
from tests.cluster.hosts import HOSTS, LAPTOP, WATCHED, boot, until
from tests.support import noisesweep, write_study
from tests.sweep.reading import mlflow_runs, scores
from tests.sweep.running.test_own_code import CODE

DAEMONS = ("pytest", "unshare", "bash", "slurmd", "slurmctld", "slurmscriptd")
SHARED, SEEDS = Path("/mnt"), 8
# The nodes claim 64 cores, and nothing holds a job to its one. So the job must do that itself.
SETTINGS = """
ClusterName=rehearsal
SlurmctldHost={controller}({address})
AuthType=auth/none
CredType=cred/none
StateSaveLocation=/mnt/slurm
SlurmdSpoolDir=/run/slurmd
SlurmctldPidFile=/mnt/slurm/pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
NodeName={nodes} CPUs=64 RealMemory=16000
PartitionName=all Nodes=ALL Default=YES
"""
BEFORE_FIT = """
def before_fit(seed, texts):
    if job := os.environ.get("SLURM_JOB_ID"):
        log = Path(f"/mnt/fits/{job}-{socket.gethostname()}")
        with log.open("a") as file:
            print(seed, file=file)
        # Each node finishes one fit, and waits in its second.
        while log.stat().st_size > 2 and not Path(f"/mnt/fits/go-{job}").exists():
            time.sleep(0.2)
"""


@pytest.fixture
def slurm(tmp_path, monkeypatch):
    """Nothing needs stopping: all processes end with this one's PID namespace."""
    assert os.getpid() == 1, "start this with `make rehearse-slurm`"
    for name in ("slurm", "fits", "home"):
        (tmp_path / "shared" / name).mkdir(parents=True)
    subprocess.check_call(["mount", "--bind", tmp_path / "shared", SHARED])
    controller, nodes = socket.gethostname().partition(".")[0], ",".join(HOSTS)
    settings = SHARED / "slurm/slurm.conf"
    settings.write_text(SETTINGS.format(controller=controller, address=LAPTOP, nodes=nodes))
    monkeypatch.setenv("SLURM_CONF", str(settings))
    monkeypatch.setenv("PATH", f"{sys.prefix}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(SHARED / "home"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(SHARED / "home/.cache"))
    monkeypatch.chdir(SHARED)
    boot(tmp_path, "cd /; mkdir /run/slurmd; slurmd -D", port=6818)
    subprocess.check_call(["mount", "--bind", tmp_path / "hosts", "/etc/hosts"])
    with (tmp_path / "slurmctld.log").open("w") as log:
        subprocess.Popen(["slurmctld", "-D"], stdout=log, stderr=log)
    until(lambda: ask("sinfo", "--noheader", "--format=%D %t") == "3 idle")


def ask(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


def state(job):
    return ask("squeue", "--noheader", "--states=all", f"--job={job}", "--format=%T")


def ended(job):
    until(lambda: state(job) not in ("PENDING", "RUNNING", "COMPLETING"))
    print(time.strftime("%X"), "job", job, state(job), said := Path(f"slurm-{job}.out").read_text())
    # `scancel` ends Ray under the command, and Ray's own code may complain of that.
    assert "Traceback" not in said or state(job) == "CANCELLED"
    return state(job)


def fits(job):
    return [log.read_text().split() for log in SHARED.glob(f"fits/{job}-*")]


def submit(nodes, out):
    options = ["--parsable", f"--nodelist={nodes}", "--cpus-per-task=1", "--mem=4G"]
    arguments = ["run", "tickets/tickets.yaml", "--out", out]
    return ask("sbatch", *options, CHECKOUT / "cluster/slurm.sbatch", *arguments)


def held(job):
    """Wait until both of a job's nodes are in their second fit, with one worker each."""
    until(lambda: [*map(len, fits(job))] == [2, 2] or state(job) not in ("PENDING", "RUNNING"))
    assert state(job) == "RUNNING", ended(job)


def completed(job):
    (SHARED / f"fits/go-{job}").touch()
    return ended(job) == "COMPLETED"


def test_jobs_that_share_a_node_or_are_cut_short_equal_a_local_run_and_leave_nothing(
    slurm, tmp_path
):
    models = [{"kind": "mine:Watched", "seeds": [*range(SEEDS)]}, "svm"]
    keys = {"levels": [0.5], "seeds": [0], "evaluate": ["clean"], "save_models": True}
    study = write_study(SHARED / "tickets", models=models, **keys)
    study.with_name("mine.py").write_text(CODE + WATCHED + BEFORE_FIT)

    first, neighbour = submit("head,worker-1", "cut"), submit("head,worker-2", "whole")
    held(first), held(neighbour)
    commands = [" ".join(each.info["cmdline"] or ()) for each in psutil.process_iter(["cmdline"])]
    raylets = [each for each in commands if "--static_resource_list" in each]
    assert len(raylets) == 4 and all(",CPU,1," in each for each in raylets)
    [head] = [x for x in Path(f"slurm-{first}.out").read_text().split() if HOSTS["head"] in x]
    stranger = f"import ray._raylet as r; r.GcsClient('{head[:-1]}').internal_kv_get(b'', None)"
    with private():  # which has a token of its own
        refusal = subprocess.run([sys.executable, "-c", stranger], capture_output=True, text=True)
    assert "AuthenticationError" in refusal.stderr

    end = pd.Timestamp.now() + pd.Timedelta(seconds=80)
    ask("scontrol", "update", f"JobId={first}", f"EndTime={end:%Y-%m-%dT%H:%M:%S}")
    assert ended(first) == "FAILED"
    assert "Submit it again" in Path(f"slurm-{first}.out").read_text()
    assert completed(neighbour)

    held(second := submit("worker-1,worker-2", "cut"))
    ask("scancel", second)  # which signals all of the job's processes at once
    assert ended(second) == "CANCELLED"
    third = submit("head,worker-2", "cut")
    assert completed(third)
    names = {each.name() for each in psutil.process_iter() if each.status() != "zombie"}
    assert all(name in DAEMONS for name in names), names
    # Only the fits that were under way at the two stops were begun again.
    begun = Counter(seed for job in (first, second, third) for node in fits(job) for seed in node)
    assert (len(begun), begun.total()) == (SEEDS, SEEDS + 4)

    assert noisesweep("run", study, "--out", "alone", "--cpus", 1).returncode == 0
    for out in (SHARED / "cut", SHARED / "whole"):
        pd.testing.assert_frame_equal(scores(out), scores(SHARED / "alone"), check_exact=True)
        assert [run.info.status for run in mlflow_runs(out)[2]] == ["FINISHED"] * (SEEDS + 1)
    left = [*tmp_path.glob("*/tmp/*"), *SHARED.glob("*/store/outbox/*"), *SHARED.glob("home/.ray")]
    assert not left
