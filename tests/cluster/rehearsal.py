"""The manual's commands, on three hosts with a real S3 server: `make rehearse`."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest
from pyarrow import fs

from sweep.privacy import private
from tests.cluster.files import CHECKOUT, filled_in
from tests.cluster.hosts import HOSTS, LAPTOP, boot, wait_for_port
from tests.support import noisesweep, write_study
from tests.sweep.commands.test_own_code import CODE
from tests.sweep.reading import mlflow_runs, scores

STORE = "s3://results/store"
AWS = {
    "AWS_ENDPOINT_URL": f"http://{LAPTOP}:8333",
    "AWS_ACCESS_KEY_ID": "made-up",
    "AWS_SECRET_ACCESS_KEY": "made-up",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}
CELLS = 4 * 3 * 6


@pytest.fixture
def hosts(tmp_path, monkeypatch):
    """Nothing needs stopping: all processes end with this one's PID namespace."""
    for name, value in (AWS | {"HOME": str(tmp_path), "RAY_TMPDIR": str(tmp_path)}).items():
        monkeypatch.setenv(name, value)
    hosts = boot(tmp_path, AWS)
    with (tmp_path / "s3.log").open("w") as log:
        server = ["weed", "server", "-s3", f"-ip={LAPTOP}", f"-dir={tmp_path}"]
        subprocess.Popen(server, stdout=log, stderr=log)
    wait_for_port(LAPTOP, 8333)
    s3 = {"endpoint_override": AWS["AWS_ENDPOINT_URL"], "region": AWS["AWS_DEFAULT_REGION"]}
    fs.S3FileSystem(**s3, allow_bucket_creation=True).create_dir("results")
    return hosts


def until(condition):
    deadline = time.monotonic() + 900
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(3)


def training_on(hosts):
    names = set()
    for name, host in hosts.items():
        for process in psutil.Process(host.pid).children(recursive=True):
            with suppress(psutil.Error):
                if "ray::Worker" in " ".join(process.cmdline()):
                    names.add(name)
    return names


def test_a_sweep_that_loses_a_worker_equals_one_on_a_single_machine(hosts, tmp_path):
    head, *workers = HOSTS.values()
    login = {"user": "root", "key": tmp_path / "key"}
    config = tmp_path / "ssh.yaml"
    config.write_text(
        filled_in("cluster/ssh.yaml", head=head, workers=", ".join(workers), store=STORE, **login)
    )

    def ray(command, *arguments, run=subprocess.check_output):
        print(time.strftime("%X"), "ray", command, *arguments)
        with private(head):
            variables = os.environ | {"RAY_UP_enable_autoscaler_v2": "0"}
        line = [Path(sys.prefix, "bin/ray"), command, config, *arguments]
        return run(line, cwd=CHECKOUT, env=variables, stdin=subprocess.DEVNULL, text=True)

    def listed(what):
        ray("exec", f"ray list {what} --format json >listed")
        text = (tmp_path / "head/home/listed").read_text()
        return json.loads(text) if text.startswith("[") else []

    models = ["svm", {"kind": "fasttext", "epochs": 20}, {"kind": "word-cnn", "epochs": 30}]
    study = write_study(tmp_path / "tickets", models=[*models, "mine:Votes"], seeds=list(range(6)))
    study.with_name("mine.py").write_text(CODE)  # only the head gets it
    ray("up", "--yes", run=subprocess.check_call)
    until(lambda: len(listed("nodes --filter state=ALIVE")) == 3)
    ray("rsync-up", f"{study.parent}/", "tickets/")
    ray(
        "exec", "ray job submit --no-wait --submission-id it -- noisesweep run tickets/tickets.yaml"
    )

    def log():
        return "".join(each.read_text() for each in tmp_path.glob("head/tmp/**/job-driver-it.log"))

    until(lambda: " failed, " in log() or "Traceback" in log())
    until(lambda: len(training_on(hosts)) >= 2 or "Writing the report" in log())
    assert training_on(hosts) == {"worker-1", "worker-2"}
    hosts["worker-1"].kill()
    assert "Writing the report" not in log()
    until(lambda: listed("jobs --filter submission_id=it")[0]["status"] != "RUNNING")
    print(log())
    assert listed("jobs --filter submission_id=it")[0]["status"] == "SUCCEEDED"
    assert len(listed("nodes --filter state=DEAD")) == 1

    ray("exec", "--port-forward", "5000", "sleep infinity", run=subprocess.Popen)
    wait_for_port("127.0.0.1", 5000)
    _, parent, children = mlflow_runs(None, "http://127.0.0.1:5000")
    assert [run.info.status for run in [parent, *children]] == ["FINISHED"] * (1 + CELLS)

    ray("down", "--yes")
    for host in hosts.values():
        host.kill()
    home, alone = tmp_path / "brought-home", tmp_path / "alone"
    assert noisesweep("report", home, "--store", STORE).returncode == 0
    assert noisesweep("sync", home).returncode == 0
    assert len(mlflow_runs(home)[2]) == CELLS
    assert noisesweep("run", study, "--out", alone).returncode == 0
    pd.testing.assert_frame_equal(scores(home), scores(alone), check_exact=True)
