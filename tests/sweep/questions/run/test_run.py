"""Whole runs, on real Ray and MLflow."""

import os
import shutil
import subprocess
import sys

import pandas as pd
import pyarrow as pa
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import accuracy_score, f1_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import noise
from sweep.store.folder import Folder
from sweep.tracking.run import database_uri
from tests.support import noisesweep, off_ray, printed, tickets, write_study
from tests.sweep.reading import mlflow_runs, scores, stored_scores

CELLS = 3 * 5 * 2


def cell_of(folder, *place):
    [cell] = [c for c in folder.plans()[0].cells if (c.model, c.noise, c.level, c.seed) == place]
    return cell


def everything(client, _, children):
    """All that MLflow holds of each cell's run, but for what ties it to one database."""
    ties = {"mlflow.parentRunId", *(f"noisesweep.{x}" for x in ("study", "identity", "state"))}
    places = ("run_id", "experiment_id", "artifact_uri")
    return {
        run.info.run_name: (
            {key: value for key, value in run.info if key not in places},
            {key: value for key, value in run.data.tags.items() if key not in ties},
            run.data.params,
            run.data.metrics,
            [(x.step, x.value) for x in client.get_metric_history(run.info.run_id, "loss")],
            [(each.path, each.file_size) for each in client.list_artifacts(run.info.run_id)],
        )
        for run in children
    }


def test_results_have_a_row_for_each_cell_and_evaluation(finished):
    table = scores(finished / "out")
    first = "dataset model noise level seed evaluation test_level accuracy macro_f1"
    assert list(table.columns[:9]) == first.split()
    assert len(table) == CELLS * 5
    assert set(table["status"]) == {"done"}
    accuracy = table.groupby(["noise", "level", "evaluation"])["accuracy"].mean()
    assert accuracy["historical", 0, "clean"] > 0.9 > 0.5 > accuracy["historical", 1, "clean"]
    assert accuracy["historical", 0.5, "dirty-cv"] < accuracy["historical", 0.5, "clean"]
    assert accuracy["typos", 0.2, "noisy"] < accuracy["typos", 0.2, "clean"]


def test_the_output_is_plain_lines_and_a_table_with_nothing_of_rays(finished):
    lines = [x for x in (finished / "stderr").read_text().splitlines() if "Compiling" not in x]
    assert f"{CELLS} done, 0 failed, 0 left" in lines[-3]
    others = [line for line in lines if " failed, " not in line and "No GPU is" not in line]
    assert len(others) == 12, lines
    assert "report.html" in (finished / "stdout").read_text()
    assert (finished / "out/ray.log").stat().st_size


def test_every_score_is_scikit_learns_on_the_stored_predictions(finished):
    folder, table = Folder(finished / "out"), scores(finished / "out")
    for row in table.itertuples():
        tables = [folder.store.scores.table(key).read_table() for key in row.score_keys.split()]
        rows = pa.concat_tables(tables).to_pandas()
        assert rows["id"].is_unique
        assert row.accuracy == pytest.approx(accuracy_score(rows["label"], rows["predicted"]))
        assert row.macro_f1 == pytest.approx(
            f1_score(rows["label"], rows["predicted"], average="macro")
        )


def test_a_cell_is_what_plain_code_gives(finished):
    folder = Folder(finished / "out")
    cell, corpus = (
        cell_of(folder, "svm", "historical", 0.5, 1),
        folder.plans()[0].corpora["tickets"],
    )
    clean, test = (folder.store.documents(part.key) for part in (corpus.train, corpus.test))
    context = noise.prepare(pa.table(tickets()))
    train = noise.apply(clean, "historical", level=0.5, seed=1, context=context).sort_by("id")
    assert folder.store.documents(cell.train_set).equals(train)

    plain = make_pipeline(TfidfVectorizer(token_pattern=r"\w+"), LinearSVC())
    plain.fit(train["text"].to_pylist(), train["label"].to_pylist())
    stored = folder.store.scores.table(cell.evaluations[0].scores[0]).read_table()
    expected = plain.decision_function(test["text"].to_pylist()).max(1)
    assert stored["score"].to_pylist() == pytest.approx(expected, abs=0.05)
    assert stored["label"].equals(test["label"])


def test_the_noisy_test_set_has_text_noise_alone(finished):
    folder = Folder(finished / "out")
    clean, _, noisy, *_ = cell_of(folder, "svm", "historical", 0.5, 0).evaluations
    before, after = (folder.store.documents(each.test_set) for each in (clean, noisy))
    assert before.drop_columns("text").equals(after.drop_columns("text"))
    assert not before["text"].equals(after["text"])


def test_mlflow_has_a_run_for_each_cell_under_the_studys(finished):
    client, parent, children = mlflow_runs(finished / "out")
    assert len(children) == CELLS
    assert {run.info.status for run in [parent, *children]} == {"FINISHED"}
    assert {"report.html", "results.csv"} <= {
        a.path for a in client.list_artifacts(parent.info.run_id)
    }

    [run] = [
        r for r in children if r.info.run_name == "tickets · word-cnn · historical 0.5 · seed 1"
    ]
    place = "model == 'word-cnn' and noise == 'historical' and level == 0.5 and seed == 1"
    for row in scores(finished / "out").query(place).itertuples():
        assert run.data.metrics[f"{row.evaluation}/accuracy"] == pytest.approx(row.accuracy)
        assert run.data.metrics["rate/wrong_labels"] == pytest.approx(row.rate_wrong_labels)
    assert run.data.params["model.epochs"] == "4"
    assert "version.torch" in run.data.tags
    assert [each.step for each in client.get_metric_history(run.info.run_id, "loss")] == [
        1,
        2,
        3,
        4,
    ]
    files = {each.path for each in client.list_artifacts(run.info.run_id)}
    assert {"confusion-clean.csv", "examples.csv", "class-rates.json"} <= files


def test_a_finished_study_that_was_moved_reruns_without_ray_or_a_new_run(finished, copied):
    arguments = ["run", copied / "tickets.yaml", "--out", copied / "out"]
    assert f"{CELLS} done already, 0 to run" in printed(*arguments, "--dry-run")
    run = noisesweep(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert run.returncode == 0
    imported = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert "pandas" in imported
    assert not imported & {"ray", "torch"}
    assert stored_scores(copied / "out") == stored_scores(finished / "out")

    client, _, after = mlflow_runs(copied / "out")
    assert everything(client, None, after) == everything(*mlflow_runs(finished / "out"))
    assert all(run.info.artifact_uri.startswith(copied.as_uri()) for run in after)
    printed("sync", copied / "out")
    assert {run.info.run_id for run in mlflow_runs(copied / "out")[2]} == {
        run.info.run_id for run in after
    }


def test_a_grown_study_computes_only_what_is_new_and_mlflow_follows(finished, copied):
    settings = ["models.svm.seeds=[0, 1, 2]", "models.fasttext.epochs=5", "models.word-cnn.folds=2"]
    settings += ["test_levels=[0.2]", "noise=[{kind: typos, levels: [0, 0.2]}]"]
    options = [part for setting in settings for part in ("--set", setting)]
    with off_ray():
        printed("run", copied / "tickets.yaml", "--out", copied / "out", *options)

    before, after = stored_scores(finished / "out"), stored_scores(copied / "out")
    assert before.items() < after.items()
    # Six new or changed cells with two test sets and two folds, and four with one more test set.
    assert len(after) - len(before) == 6 * 4 + 4
    runs = {run.info.run_name: run for run in mlflow_runs(copied / "out")[2]}
    assert len(runs) == len(mlflow_runs(copied / "out")[2]) == CELLS + 2
    assert runs["tickets · fasttext · typos 0 · seed 0"].data.params["model.epochs"] == "5"
    assert "noisy-0.2/accuracy" in runs["tickets · svm · typos 0 · seed 0"].data.metrics


def test_report_and_sync_rebuild_everything_from_the_store_alone(finished, copied, tmp_path, drawn):
    store = shutil.move(copied / "out/store", tmp_path / "elsewhere")
    shutil.rmtree(copied)
    printed("report", tmp_path / "new", "--store", store)
    for name in ("results.csv", "report.html", "study.yaml"):
        assert (tmp_path / "new" / name).read_text() == (finished / "out" / name).read_text()
    printed("sync", tmp_path / "new")
    assert len(mlflow_runs(tmp_path / "new")[2]) == CELLS


def test_a_tracking_uri_gets_the_same_runs_as_the_folders_database(finished, copied):
    uri = database_uri(copied / "other.db")
    printed("sync", copied / "out", "--tracking-uri", uri, "--send-texts")
    assert everything(*mlflow_runs(finished / "out")) == everything(*mlflow_runs(None, uri))


def test_a_cell_that_raises_is_named_spares_the_others_and_is_tried_again(tmp_path):
    wild = {"kind": "fasttext", "name": "wild", "learning_rate": 1e30}
    study = write_study(tmp_path, models=[wild, "svm"], levels=[0], seeds=[0], evaluate=["clean"])
    for done_already in (0, 1):
        said = printed("run", study, "--out", tmp_path / "out", status=1)
        assert f"2 cells: {done_already} done already" in said
        assert (
            "Failed: tickets · wild · historical 0 · seed 0: ArithmeticError: the weights diverged"
            in said
        )
        assert "Traceback" not in said
    assert list(scores(tmp_path / "out")["status"]) == ["failed", "done"]
    assert "the weights diverged" in (tmp_path / "out/report.html").read_text()
    statuses = {
        run.data.params["model"]: run.info.status for run in mlflow_runs(tmp_path / "out")[2]
    }
    assert statuses == {"wild": "FAILED", "svm": "FINISHED"}


SCRIPT = """
import logging, os, signal, sys, warnings, pandas, sweep

logging.basicConfig(filename="mine.log", filemode="w", level=logging.INFO)
mine = logging.getLogger("mine")

def state():
    logs = logging.root.handlers[:], logging.root.level, logging.getLogRecordFactory()
    hooks = signal.getsignal(signal.SIGTERM), signal.getsignal(signal.SIGINT), sys.excepthook
    return dict(os.environ), os.getcwd(), logs, hooks, sys.stdout, sys.stderr, warnings.showwarning

frame = pandas.read_csv("tickets.csv")
study = {"datasets": [frame], "noise": ["typos"], "levels": [0], "seeds": [0], "evaluate": ["clean"]}
before = state()
try:
    sweep.run(study | {"models": [{"kind": "svm", "cpus": 4096}]}, out="out", quiet=True)
except sweep.BadInput as error:
    print(error)
sweep.run(study | {"models": ["svm"]}, out="out", quiet=True).to_csv("returned.csv")
assert state() == before, [pair for pair in zip(state(), before) if pair[0] != pair[1]]
mine.info("still heard")
"""


def test_python_takes_a_frame_refuses_an_impossible_request_and_runs_again(finished, tmp_path):
    write_study(tmp_path)
    run = subprocess.run(
        [sys.executable, "-c", SCRIPT], cwd=tmp_path, capture_output=True, text=True
    )
    assert (run.returncode, run.stderr) == (0, "")
    assert "asks for 4096 CPUs" in run.stdout
    assert (tmp_path / "mine.log").read_text().endswith("INFO:mine:still heard\n")
    [accuracy] = pd.read_csv(tmp_path / "returned.csv")["accuracy"]
    assert accuracy == scores(finished / "out")["accuracy"][0]


COLLECTING = """
import gc, pathlib, threading, time
from sweep.privacy import private

def litter():
    while references:
        if gc.isenabled():
            cycle = [references.pop()]
            cycle.append(cycle)
            del cycle
            gc.collect(0)
        time.sleep(0.0002)

with private():
    import ray
    from sweep.engine.cluster import cluster

    with cluster(None, pathlib.Path("log")):
        references = [ray.put(number) for number in range(3000)]
        threading.Thread(target=litter, daemon=True).start()
    references.clear()
"""


def test_ray_stops_safely_while_another_thread_collects_garbage(tmp_path):
    """As the thread that feeds MLflow does."""
    run = subprocess.run([sys.executable, "-c", COLLECTING], cwd=tmp_path, capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")


def test_the_svm_on_20_newsgroups_is_near_a_plain_scikit_learn_check(real_data, tmp_path):
    """The check gave .921 and .751 on the clean test set, and .381 in one fold at 0.5."""
    dataset = {
        "path": str(real_data("20news.parquet")),
        "filler": str(real_data("yelp-restaurants.parquet")),
    }
    svm = {"kind": "svm", "min_df": 6, "max_df": 0.5}

    def accuracies(level, *evaluate):
        keys = {"levels": [level], "seeds": [0], "evaluate": list(evaluate)}
        study = write_study(tmp_path, datasets=[dataset], models=[svm], **keys)
        with off_ray():
            printed("run", study, "--out", tmp_path / "out")
        return scores(tmp_path / "out").set_index("evaluation")["accuracy"]

    assert accuracies(0, "clean")["clean"] == pytest.approx(0.921, abs=0.01)
    noised = accuracies(0.5, "clean", "dirty-cv")
    assert noised["clean"] == pytest.approx(0.751, abs=0.04)
    assert noised["dirty-cv"] == pytest.approx(0.381, abs=0.05)
