"""Work on Ray that could never finish ends soon, in one message."""

import os
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

from sweep import BadInput
from tests.support import noisesweep, printed, write_study
from tests.sweep.reading import scores

CODE = """
import os, re

def fatal(text):
    os._exit(1)

class Hangs:
    def fit(self, texts, labels):
        re.match("(a+)+b", "a" * 100)  # in compiled code, which never lets another thread run

    def predict(self, texts): ...

class Unlucky:
    def __init__(self, seed):
        self.seed = seed

    def fit(self, texts, labels):
        self.label = labels[0]
        if self.seed == 1:
            raise ValueError("an unlucky seed")
        if self.seed == 2:
            os._exit(1)

    def predict(self, texts):
        return [self.label] * len(texts)
"""
ONE_CELL = {"levels": [0.5], "seeds": [0], "evaluate": ["clean"]}


def test_a_file_that_hides_our_package_from_a_script_is_named(tmp_path):
    (tmp_path / "noise.py").touch()
    command = [sys.executable, "-m", "sweep", "list"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 2
    assert run.stderr == f"{tmp_path}/noise.py hides noisesweep's own package noise. Rename it.\n"


def test_a_ray_that_does_not_start_is_explained(tmp_path):
    arguments = [write_study(tmp_path, **ONE_CELL), "--out", tmp_path / "out", "--address", "local"]
    run = noisesweep("run", *arguments, env=os.environ | {"RAY_OVERRIDE_RESOURCES": "{"})
    assert run.returncode == 2
    assert "Ray did not start" in run.stderr and "Traceback" not in run.stderr


def test_a_node_that_never_comes_is_waited_for_aloud_and_then_given_up(ray_is_up, monkeypatch):
    from sweep.engine import ray_data, waiting

    notes = []
    monkeypatch.setattr(waiting, "_SECONDS_BETWEEN_LOOKS", 0.1)
    monkeypatch.setattr(waiting, "_SECONDS_FOR_A_NODE", 0)
    monkeypatch.setattr(waiting, "time", SimpleNamespace(monotonic=notes.__len__, sleep=time.sleep))
    with (
        waiting.explaining_waits(SimpleNamespace(note=notes.append)),
        pytest.raises(BadInput, match=r"No node with 1 CPU, 99 GPU, 2 GB has come.* gpu: 0"),
    ):
        next(ray_data.run_encoding([], None, {"CPU": 1, "GPU": 99, "memory": 2**31}, print))
    assert notes == ["Waiting for a node with 1 CPU, 99 GPU, 2 GB."]


def test_noise_that_kills_its_worker_is_given_up(tmp_path, ray_is_up):
    study = write_study(tmp_path, noise=["mine:fatal"], **ONE_CELL)
    (tmp_path / "mine.py").write_text(CODE)
    with pytest.raises(BadInput, match="A worker died while it added noise, on each of 3 tries"):
        printed("run", study, "--out", tmp_path / "out")


def test_a_fit_that_hangs_is_stopped_at_its_time_limit_and_spares_the_others(tmp_path, ray_is_up):
    models = [{"kind": "mine:Hangs", "time_limit": 1}, "svm"]
    study = write_study(tmp_path, models=models, **ONE_CELL | {"levels": [0]})
    (tmp_path / "mine.py").write_text(CODE)
    output = printed("run", study, "--out", tmp_path / "out", status=1)
    assert "a fit was stopped after its time_limit of 1 seconds" in output
    assert list(scores(tmp_path / "out")["status"]) == ["failed", "done"]


def test_in_a_bundle_only_the_cells_that_raise_or_kill_the_worker_fail(
    tmp_path, ray_is_up, monkeypatch
):
    monkeypatch.setattr("sweep.engine.trials._RETRIES", 0)
    monkeypatch.setattr("sweep.engine.ordering._MARGIN", 0.5)  # so that all five are one bundle
    keys = ONE_CELL | {"levels": [0], "seeds": [0, 1, 2, 3, 4]}
    study = write_study(tmp_path, models=["mine:Unlucky"], **keys)
    (tmp_path / "mine.py").write_text(CODE)
    output = printed("run", study, "--out", tmp_path / "out", status=1)
    assert "an unlucky seed" in output and "its worker died" in output
    assert list(scores(tmp_path / "out")["status"]) == ["done", "failed", "failed", "done", "done"]
