"""Damaged files, a full disk and a dead MLflow server."""

import os
import shutil
import socket
import subprocess

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from sweep import BadInput
from sweep.cli.app import app
from sweep.data.corpus.ingest import ingest
from sweep.data.corpus.scan import scan_dataset
from sweep.store.path import StorePath
from sweep.store.store import Store
from sweep.study.datasets import DatasetEntry
from sweep.tasks import fitting
from tests.support import COMMAND, printed, tickets, write_study
from tests.sweep.data.rows import standard_error
from tests.sweep.reading import mlflow_runs, scores, stored_scores

DAMAGES = {
    "half-written": lambda path: path.write_bytes(path.read_bytes()[:2000]),
    "one byte off": lambda path: path.write_bytes(_flipped(path.read_bytes())),
    "missing": lambda path: path.unlink(),
}


def _flipped(data):
    middle = len(data) // 2
    return data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_shard_is_named_and_made_anew(tmp_path, damage):
    tickets().to_csv(tmp_path / "tickets.csv", index=False)
    entry, store = DatasetEntry(path=str(tmp_path / "tickets.csv")), Store(tmp_path / "store")
    ingest(first := scan_dataset(entry, store), store)
    key = first.corpus.train.key
    whole = store.documents(key)

    DAMAGES[damage](tmp_path / f"store/sets/{key}/part-00000.parquet")
    for _ in range(2):  # the second is another worker, which finds the record gone
        with pytest.raises(BadInput, match=f"{key} is damaged or missing"):
            store.documents(key)
    ingest(scan_dataset(entry, store), store)
    assert store.documents(key) == whole


def test_a_checkpoint_is_kept_only_when_due_and_read_only_when_whole(tmp_path, monkeypatch):
    np.savez(tmp_path / "state.npz", np.arange(1000))
    state, path = (tmp_path / "state.npz").read_bytes(), tmp_path / "kept"
    kept = fitting.StoredCheckpoint(StorePath.at(path))
    kept.offer(lambda: state)
    assert kept.load() is None
    monkeypatch.setattr(fitting, "_SECONDS_WORTH_KEEPING", 0)
    for damage in DAMAGES.values():
        kept.offer(lambda: state)
        assert kept.load() == state
        damage(path)
        assert kept.load() is None


def test_a_full_disk_ends_the_run_with_a_message_and_loses_nothing(finished, tmp_path):
    """The store is a disk with room for a few scores, and is then moved to a larger one."""
    own_mounts = ["unshare", "--mount", *["--map-root-user"] * (os.geteuid() != 0)]
    if not shutil.which("unshare") or subprocess.run([*own_mounts, "true"]).returncode:
        pytest.skip("needs a mount namespace")
    keys = {"levels": [0.5], "seeds": [0, 1], "evaluate": ["clean", "dirty-cv"], "folds": 2}
    study, out = write_study(tmp_path, **keys), tmp_path / "out"
    script = """
        mkdir small && mount -t tmpfs -o nr_inodes=29 none small || exit 99
        "$@" --store small; status=$?
        cp -a small large; exit $status
    """
    command = [*own_mounts, "sh", "-c", script, "sh", *COMMAND, "run", study, "--out", out]
    full = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=400)
    assert full.returncode == 2, full.stderr
    assert "No space left on device" in full.stderr
    assert "Traceback" not in full.stderr

    (tmp_path / "large").rename(out / "store")
    kept = stored_scores(out)
    printed("run", study, "--out", out, "--store", out / "store")
    assert kept
    assert kept.items() < stored_scores(out).items()
    place = ["model", "noise", "level", "seed", "evaluation"]
    both = pd.merge(scores(out), scores(finished / "out"), on=place)
    assert len(both) == 4
    assert both.accuracy_x.equals(both.accuracy_y)


def test_a_study_finishes_without_its_mlflow_server_and_sync_catches_up(tmp_path, monkeypatch):
    for pause in ("FACTOR", "JITTER"):
        monkeypatch.setenv(f"MLFLOW_HTTP_REQUEST_BACKOFF_{pause}", "0")
    study, out = write_study(tmp_path, levels=[0], seeds=[0, 1]), tmp_path / "out"
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        dead = f"http://127.0.0.1:{unused.getsockname()[1]}"
        warned = standard_error("run", study, "--out", out, "--tracking-uri", dead)
        failed = CliRunner().invoke(app, ["sync", str(out), "--tracking-uri", dead])
    assert failed.exit_code == 1
    assert failed.stderr.startswith("MLflow could not be updated")
    assert f"To try again: noisesweep sync {out} --tracking-uri {dead}" in warned
    assert set(scores(out)["status"]) == {"done"}
    printed("sync", out)
    assert len(mlflow_runs(out)[2]) == 2
