"""The manual's commands, on three hosts with a real S3 server: `make rehearse`.

It needs root, sshd, rsync and SeaweedFS's `weed`.
"""

import json
import os
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
from pyarrow import fs

from sweep.privacy import private
from sweep.store.store import Store
from tests.cluster.files import CHECKOUT, filled_in
from tests.cluster.hosts import (
    HOSTS,
    LAPTOP,
    WATCHED,
    boot_with_sshd,
    cut_power,
    until,
    wait_for_port,
)
from tests.support import noisesweep, write_study
from tests.sweep.reading import mlflow_runs, scores
from tests.sweep.running.test_own_code import CODE

STORE = "s3://results/store"
AWS = {
    "AWS_ENDPOINT_URL": f"http://{LAPTOP}:8333",
    "AWS_ACCESS_KEY_ID": "made-up",
    "AWS_SECRET_ACCESS_KEY": "made-up",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}
# With eight cells for two nodes, each node's first bundle has a whole cell, and the last are split.
WATCHED_CELLS, FOLDS = 8, 5
CELLS = WATCHED_CELLS + 3 * 2
BEFORE_FIT = """
def before_fit(seed, texts):
    log, host = Path.home() / "fits", socket.gethostname()
    with log.open("a") as file:
        print(seed, zlib.crc32("".join(texts).encode()), file=file)
    # The first worker stops in a cell's fourth fit. The second waits, and so leaves it a cell.
    number = [line.split()[0] for line in log.read_text().splitlines()].count(str(seed))
    if host == "worker-2" or (host, number) == ("worker-1", 4):
        while not (Path.home() / "go-on").exists():
            time.sleep(0.2)
"""


@pytest.fixture
def hosts(tmp_path, monkeypatch):
    """Nothing needs stopping: all processes end with this one's PID namespace."""
    for name, value in (AWS | {"HOME": str(tmp_path), "RAY_TMPDIR": str(tmp_path)}).items():
        monkeypatch.setenv(name, value)
    hosts = boot_with_sshd(tmp_path, AWS)
    with (tmp_path / "s3.log").open("w") as log:
        server = ["weed", "server", "-s3", f"-ip={LAPTOP}", f"-dir={tmp_path}"]
        server += ["-master.volumeSizeLimitMB=64", "-volume.max=100"]  # or it wants 30 GB for each
        subprocess.Popen(server, stdout=log, stderr=log)
    wait_for_port(LAPTOP, 8333)
    s3 = {"endpoint_override": AWS["AWS_ENDPOINT_URL"], "region": AWS["AWS_DEFAULT_REGION"]}
    fs.S3FileSystem(**s3, allow_bucket_creation=True).create_dir("results")
    return hosts


def fits_on(home):
    """The seed and a hash of the rows, for each fit of the watched model that began there."""
    log = home / "fits"
    return log.read_text().splitlines() if log.exists() else []


def seed_of(fit):
    return int(fit.split()[0])


def stored_folds(seed):
    store = Store(STORE)
    [plan] = store.plans_latest_first().values()
    [cell] = [each for each in plan.cells if (each.model, each.seed) == ("watched", seed)]
    [folds] = [each.scores for each in cell.evaluations if each.name == "dirty-cv"]
    return [store.scores.get(key) for key in folds]


def test_a_sweep_that_loses_a_node_amid_a_cells_folds_equals_one_on_a_single_machine(
    hosts, tmp_path
):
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

    ray("up", "--yes", run=subprocess.check_call)
    until(lambda: len(listed("nodes --filter state=ALIVE")) == 3)
    cpus = max(node["resources_total"].get("CPU", 0) for node in listed("nodes"))
    models = [
        {"kind": "mine:Watched", "name": "watched", "cpus": cpus, "seeds": [*range(WATCHED_CELLS)]},
        "svm",
        {"kind": "fasttext", "epochs": 20},
        {"kind": "word-cnn", "epochs": 5, "vectors": "train"},
    ]
    grid = {"levels": [0.5], "seeds": [0, 1], "evaluate": ["clean", "dirty-cv"], "folds": FOLDS}
    study = write_study(tmp_path / "tickets", models=models, **grid)
    study.with_name("mine.py").write_text(CODE + WATCHED + BEFORE_FIT)  # only the head gets it
    ray("rsync-up", f"{study.parent}/", "tickets/")
    ray(
        "exec", "ray job submit --no-wait --submission-id it -- noisesweep run tickets/tickets.yaml"
    )
    job = ray("exec", "ray job logs --follow it", run=subprocess.Popen)

    lost, left = tmp_path / "worker-1/home", tmp_path / "worker-2/home"
    until(lambda: 4 in Counter(map(seed_of, fits_on(lost))).values() or job.poll() is not None)
    # It has fitted all rows and two folds of one cell, and is in the third fold.
    *finished, interrupted = fits_on(lost)
    seed = seed_of(interrupted)
    before = stored_folds(seed)
    assert [bool(score) for score in before] == [True, True, False, False, False]
    print(time.strftime("%X"), f"worker-1 loses power in the third fold of seed {seed}")
    cut_power(hosts, "worker-1")
    (left / "go-on").touch()

    until(lambda: job.poll() is not None)
    assert listed("jobs --filter submission_id=it")[0]["status"] == "SUCCEEDED"
    assert len(listed("nodes --filter state=DEAD")) == 1
    after = stored_folds(seed)
    assert all(after) and after[:2] == before[:2]  # a score has the time at which it was made
    assert fits_on(lost) == [*finished, interrupted]
    begun = Counter(fits_on(lost) + fits_on(left))
    assert len(begun) == WATCHED_CELLS * (1 + FOLDS)
    assert {fit: times for fit, times in begun.items() if times > 1} == {interrupted: 2}
    assert len(list(left.glob(".cache/noisesweep/store-vectors/*.float32"))) == 1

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
