import json
import os
import socket

import pandas as pd
import pyarrow as pa
import pytest

import noise
from noise.kinds import KINDS
from sweep import BadInput
from tests.support import noisesweep, printed, tickets, write_study
from trainables.models import MODELS


@pytest.mark.parametrize(
    ("arguments", "status"),
    [(["--help"], 0), (["list"], 0), (["run", "demo", "--set", "models=svn"], 2)],
)
def test_help_list_and_a_refusal_import_no_heavy_library(arguments, status):
    run = noisesweep(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert run.returncode == status
    assert "typer" in imported
    assert not imported & {"ray", "torch", "mlflow", "sklearn"}


def test_bad_data_gets_one_message_and_leaves_no_folder(tmp_path):
    study = write_study(tmp_path, datasets=[{"path": "tickets.csv", "text": "body"}])
    run = noisesweep("run", study, "--out", tmp_path / "out")
    assert run.returncode == 2
    assert run.stderr.splitlines()[1].startswith('tickets.csv has no column "body"')
    assert len(run.stderr.splitlines()) == 2
    assert not (tmp_path / "out").exists()


def test_an_address_where_no_cluster_listens_is_refused(tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(BadInput, match=f"Cannot reach a Ray cluster at {address}"):
            printed("run", write_study(tmp_path), "--out", tmp_path / "out", "--address", address)


def test_a_users_own_file_is_never_overwritten(tmp_path):
    study = write_study(tmp_path)
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(BadInput, match="would be overwritten"):
        printed("run", study, "--out", tmp_path)
    assert (tmp_path / "results.csv").read_text() == "mine"


def test_a_folder_is_not_pointed_at_a_store_that_lacks_its_study(one_cell, tmp_path):
    with pytest.raises(BadInput, match="is not in the store"):
        printed("report", one_cell, "--store", tmp_path / "other")
    assert "report.html" in printed("report", one_cell)


@pytest.mark.parametrize("option", ["--out", "--store"])
def test_a_file_where_a_folder_should_be_is_explained(tmp_path, option):
    study = write_study(tmp_path)
    with pytest.raises(BadInput, match=r"tickets\.csv"):
        printed("run", study, option, tmp_path / "tickets.csv/sub", "--dry-run")


def test_a_store_of_a_later_format_is_refused(one_cell):
    (one_cell / "store/store.json").write_text('{"format": 99, "id": "a"}')
    with pytest.raises(BadInput, match="format 99"):
        printed("report", one_cell)


def test_a_dry_run_counts_cells_and_writes_nothing(tmp_path):
    study = write_study(tmp_path, models=["svm", "word-cnn"])
    output = printed("run", study, "--out", tmp_path / "out", "--dry-run")
    assert "18 cells: 0 done already, 18 to run (108 fits, 6 noised sets)" in output
    assert "0.25 GPU" in output
    assert not (tmp_path / "out").exists()


def test_list_names_everything_with_credit():
    output = printed("list")
    assert all(name in output for name in [*KINDS, *MODELS, "docstrings", "demo", "Ken Lang"])


@pytest.mark.parametrize("kind", sorted({*KINDS} - {"learnt"}))  # which has a test with pairs
def test_preview_shows_before_and_after(kind):
    assert printed("preview", "--noise", kind, "--level", 0.9).count("before  ") > 1


def test_preview_takes_a_file_without_labels_and_prints_it_as_text(tmp_path):
    (tmp_path / "a.csv").write_text("body\n[bold]:smile:\x1b[2J\n")
    options = ["--data", tmp_path / "a.csv", "--text", "body", "--set", "alphabet=x"]
    output = printed("preview", "--noise", "typos", "--level", 1, *options)
    assert "before  [bold]:smile:\\x1b[2J\nafter   " + "x" * 17 in output


def test_inject_writes_what_the_library_gives_with_the_users_columns(tmp_path):
    frame = tickets().assign(id="T-1", team=range(300))
    frame.rename(columns={"label": "queue"}).to_parquet(tmp_path / "a.parquet")
    (tmp_path / "noised").mkdir()
    (tmp_path / "noised/_noisesweep.json").write_text("{}")
    frame.to_parquet(tmp_path / "noised/part-00007.parquet")  # left by an earlier, larger run
    options = ["--noise", "historical", "--level", 0.5, "--seed", 3, "--label", "queue"]
    printed("inject", tmp_path / "a.parquet", tmp_path / "noised", *options)

    given = pa.table(frame.rename(columns={"id": "input_id"}))
    expected = noise.apply(given, "historical", level=0.5, seed=3).to_pandas()
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "noised"), expected)
    record = json.loads((tmp_path / "noised/_noisesweep.json").read_text())
    assert record["rates"]["wrong_labels"] == (expected["label"] != expected["true_label"]).mean()


def test_inject_refuses_a_folder_that_holds_other_files(tmp_path):
    write_study(tmp_path / "in")
    write_study(tmp_path / "other")
    for dest, message in (("in", "lies in"), ("other", "not an empty folder")):
        with pytest.raises(BadInput, match=message):
            printed(
                "inject",
                tmp_path / "in/tickets.csv",
                tmp_path / dest,
                "--noise",
                "typos",
                "--level",
                0.1,
            )
