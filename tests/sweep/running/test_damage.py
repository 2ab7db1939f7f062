"""Damaged files, shared stores and disks that cannot be written. What is intact is kept."""

import os
import shutil
import subprocess

import pandas as pd
import pytest

from sweep import BadInput
from sweep.models.saved_models import collect_models, saved_models
from sweep.store.folder import Folder
from sweep.study.loading import load_study
from sweep.tasks.fitting import Fitter
from tests.support import COMMAND, planned, printed, said, write_study
from tests.sweep.reading import mlflow_runs, scores, stored_scores

KEYS = {"levels": [0.5], "seeds": [0], "folds": 2, "save_models": True}


@pytest.fixture(scope="module")
def intact(tmp_path_factory):
    folder = tmp_path_factory.mktemp("intact")
    printed("run", write_study(folder, **KEYS), "--out", folder / "out")
    return folder


@pytest.fixture
def folder(intact, tmp_path):
    return shutil.copytree(intact, tmp_path / "copy")


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def rerun(folder):
    return said("run", folder / "tickets.yaml", "--out", folder / "out")


def test_damaged_scores_are_computed_again_and_no_others(intact, folder):
    out = folder / "out"
    test_set, fold, _ = Folder(out).plans()[0].cells[0].score_keys
    before = stored_scores(out)
    cut(out / f"store/scores/{test_set}.parquet")
    cut(out / f"store/scores/{fold}.json")
    assert "Computing 2 damaged score files again" in rerun(folder)
    assert len(before.items() & stored_scores(out).items()) == 1
    pd.testing.assert_frame_equal(scores(out), scores(intact / "out"))


def test_damaged_records_a_database_and_a_model_are_made_again(intact, folder):
    out = folder / "out"
    [model] = out.glob("models/*")
    records = ["store/store.json", "store/plans/*", "store/corpora/*", "store/sets/*.json"]
    for pattern in (".noisesweep.json", "mlflow.db", "models/*/data/arrays.npz", *records):
        for path in out.glob(pattern):
            cut(path)
    with pytest.raises(BadInput, match="is damaged.*Run the command that saved it again"):
        printed("predict", model, folder / "tickets.csv")

    assert "The damaged file is kept as mlflow.damaged.db" in rerun(folder)
    assert stored_scores(out) == stored_scores(intact / "out")
    pd.testing.assert_frame_equal(scores(out), scores(intact / "out"))
    assert len(mlflow_runs(out)[2]) == 1
    [original] = intact.glob("out/models/*")
    labelled = [printed("predict", each, folder / "tickets.csv") for each in (model, original)]
    assert labelled[0] == labelled[1]


def test_a_damaged_marker_asks_for_a_store_that_lies_elsewhere(folder):
    (folder / "out/store").rename(folder / "elsewhere")
    cut(folder / "out/.noisesweep.json")
    with pytest.raises(BadInput, match="Give the store with --store once"):
        printed("report", folder / "out")
    printed("report", folder / "out", "--store", folder / "elsewhere")
    assert Folder(folder / "out").store.uri == str(folder / "elsewhere")


def test_two_folders_that_save_one_model_from_one_store_each_get_it(folder):
    """Both fit before either collects, which is the order in which two runs would race."""
    folders = [Folder(folder / name, folder / "out/store") for name in ("first", "second")]
    plan, work = planned(load_study(folder / "tickets.yaml"), folders[0].store)
    for each in folders:
        list(Fitter(each.store).fits(work.trials[0], "cpu"))
    for each in folders:
        collect_models(each, plan)
        assert len(saved_models(each, plan)) == 1
    assert not list((folder / "out/store/outbox").iterdir())


@pytest.mark.parametrize(
    ("mount", "message"),
    [
        ("mount -t tmpfs -o size=4k none out/models", "No space left on device"),
        ("mount --bind -o ro out/store out/store", "Read-only file system"),
    ],
)
def test_a_disk_that_cannot_be_written_ends_in_one_message(folder, mount, message):
    own_mounts = ["unshare", "--mount", *["--map-root-user"] * (os.geteuid() != 0)]
    if not shutil.which("unshare") or subprocess.run([*own_mounts, "true"]).returncode:
        pytest.skip("needs a mount namespace")
    shell = [*own_mounts, "sh", "-c", f'{mount} && "$@"', "sh"]
    command = [*shell, *COMMAND, "run", "tickets.yaml", "--out", "out"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=400)
    assert run.returncode == 2, run.stderr
    assert message in run.stderr.splitlines()[-1] and "Traceback" not in run.stderr
