"""Looking at a run while it goes on, and freeing its store afterwards."""

import json
import os
import shutil
import socket
import time
from unittest.mock import MagicMock

import pandas as pd
import psutil
import pytest

from sweep import BadInput, audit
from sweep.store.folder import Folder
from sweep.store.records import Activity
from sweep.tasks.fitting import Fitter
from sweep.tools.gc import find_garbage, free
from sweep.tools.rebuild import rebuild_report
from sweep.tools.status import status_of
from tests.support import printed, tickets, write_study

GRID = {"models": ["svm"], "noise": ["flip"], "seeds": [0], "evaluate": ["clean"]}


@pytest.fixture(autouse=True)
def _without_mlflow_and_figures(monkeypatch):
    """Both take seconds, and `results.csv` shows all that matters here."""

    def write_table(analysis, folder):
        analysis.results.table.to_csv(folder.results)

    monkeypatch.setattr("sweep.questions.run.stages.mirroring", MagicMock())
    monkeypatch.setattr("sweep.questions.run.stages.write_study_report", write_table)


def run(place, out, levels, *options, status=0, **keys):
    study = write_study(place, **GRID | {"levels": levels} | keys)
    return printed("run", study, "--out", place / out, *options, status=status)


def files(store):
    return {path.relative_to(store) for path in store.rglob("*") if path.is_file()}


def test_during_a_run_status_and_report_show_how_far_it_is_and_gc_takes_nothing(
    tmp_path, monkeypatch
):
    monkeypatch.setattr("sweep.running.heartbeat._SECONDS_A_BEAT", 0.01)
    fits, seen, out = Fitter.fits, [], tmp_path / "out"

    def watched(self, trial, device):
        seen.append(None)
        if len(seen) == 2:
            raise ValueError("a fault")
        if len(seen) == 3:
            since = time.time()
            while (found := status_of(Folder(out))).activity.written < since:
                time.sleep(0.01)
            rebuild_report(Folder(out))
            with pytest.raises(BadInput, match="is using the store"):
                find_garbage(Folder(out))
            seen[0] = found, sorted(pd.read_csv(out / "results.csv")["status"])
        return fits(self, trial, device)

    monkeypatch.setattr(Fitter, "fits", watched)
    run(tmp_path, "out", [0, 0.1, 0.2, 0.3], status=1)
    during, reported = seen[0]
    assert (during.done, len(during.failures), during.left) == (1, 1, 2)
    assert during.activity.titles == ("tickets · svm · flip 0.1 · seed 0",)
    assert during.seconds_left is not None
    assert reported == ["done", "failed", "missing", "missing"]
    after = printed("status", out)
    assert "3 of 4 cells done, 1 failed, 0 left" in after and "ValueError: a fault" in after
    assert json.loads(printed("status", out, "--json").split("\n\n")[0])["stage"] is None


def test_a_killed_run_is_not_taken_for_a_running_one():
    news = {"folder": "", "stage": "", "seconds_left": None, "running": 0, "titles": ()}
    far = Activity(host="another host", process=1, written=time.time(), **news)
    assert far.is_alive
    assert not far.model_copy(update={"written": time.time() - 600}).is_alive
    suspended = {"host": socket.gethostname(), "written": psutil.Process(1).create_time()}
    assert far.model_copy(update=suspended).is_alive
    assert not far.model_copy(update=suspended | {"process": os.getpid(), "written": 0}).is_alive


def test_gc_leaves_what_a_first_run_of_the_current_study_would_store(tmp_path):
    defended = {"remedies": ["none", {"kind": "augment", "noise": "typos"}], "save_models": True}
    run(tmp_path, "out", [0.1, 0.2], **defended)
    run(tmp_path, "out", [0.2, 0.3], **defended)
    run(tmp_path, "first", [0.2, 0.3], **defended)
    out = tmp_path / "moved"
    shutil.move(tmp_path / "out", out)
    before, models = files(out / "store"), files(out / "models")
    assert "Nothing was deleted" in printed("gc", out)
    assert files(out / "store") == before
    assert "Freed" in printed("gc", out, "--yes")
    assert files(out / "store") == files(tmp_path / "first/store") < before
    assert files(out / "models") == models
    assert "nothing to free" in printed("gc", out)


def test_gc_spares_the_users_files_a_moved_folder_and_an_interrupted_audit(tmp_path, monkeypatch):
    shared = ["--store", store := tmp_path / "project"]
    (store / "vectors").mkdir(parents=True)
    (store / "vectors/mine.txt").write_text("a 1 2")
    run(tmp_path, "a", [0.1], *shared)
    shutil.move(tmp_path / "a", tmp_path / "kept")
    run(tmp_path, "a", [0.2], *shared)
    monkeypatch.setattr("sweep.questions.audit.stages.mirroring", MagicMock())
    monkeypatch.setattr("sweep.running.plan._Recorder.ended", MagicMock(side_effect=EOFError))
    with pytest.raises(EOFError):
        audit(tickets(60), out=tmp_path / "audit", store=store, quiet=True)
    assert not find_garbage(Folder(tmp_path / "a")).sizes
    (tmp_path / "link").symlink_to(tmp_path / "audit")
    found = status_of(Folder(tmp_path / "link"))
    assert (found.done, found.left) == (1, 1)  # the model, and the one for suspects


def test_gc_spares_the_seeds_that_a_later_round_will_ask_for(tmp_path, monkeypatch):
    run(tmp_path, "out", [0.4], seeds={"until": 0.001, "most": 6})
    monkeypatch.setattr(Fitter, "fits", MagicMock(side_effect=KeyboardInterrupt))
    run(tmp_path, "out", [0.4, 0.5], seeds={"until": 0.001, "most": 6}, status=130)
    assert len(Folder(tmp_path / "out").store.scores.keys()) == 6
    assert "scores" not in find_garbage(Folder(tmp_path / "out")).sizes


def test_gc_spares_another_folders_results_even_if_it_needs_them_only_after_the_listing(tmp_path):
    shared = ["--store", tmp_path / "store"]
    run(tmp_path, "a", [0.1, 0.2], *shared)
    run(tmp_path, "b", [0.1, 0.2], *shared)
    run(tmp_path, "a", [0.3], *shared)
    assert not find_garbage(Folder(tmp_path / "a")).sizes
    run(tmp_path, "b", [0.4], *shared)
    listed = find_garbage(Folder(tmp_path / "a"))
    assert len(listed.sizes["scores"]) == 4
    run(tmp_path, "c", [0.1], *shared)
    assert len(free(listed, Folder(tmp_path / "a")).sizes["scores"]) == 2
    assert [status_of(Folder(tmp_path / each)).left for each in "abc"] == [0, 0, 0]
