"""What the release e14b93d stored opens whole, resumes, and predicts the same."""

import io
import json

import pandas as pd
import pytest

from sweep.results.cells import Results
from sweep.store.folder import Folder
from tests.support import printed, said
from tests.sweep.reading import mlflow_runs


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_keeps(old, new):
    """Every figure of the old JSON is in the new one, which may have more."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert_keeps(value, new[key])
    elif isinstance(old, list):
        for pair in zip(old, new, strict=True):
            assert_keeps(*pair)
    else:
        assert old == new


@pytest.mark.parametrize("name", ["study", "checked", "stress"])
def test_a_folder_reports_the_same_figures_and_its_store_is_not_written_to(released, name):
    out = released("e14b93d") / name
    table, stored = pd.read_csv(out / "results.csv"), files_of(out / "store")
    figures = {path: json.loads(path.read_text()) for path in out.glob("[ar][ue][dp]*.json")}
    assert len(figures) == 2 * (name == "checked")  # audit.json and repair.json
    for path in (*figures, out / "results.csv", *out.glob("re*.html")):
        path.unlink()

    printed("report", out)
    pd.testing.assert_frame_equal(pd.read_csv(out / "results.csv")[list(table)], table)
    for path, old in figures.items():
        if path.name == "repair.json":  # whose intervals were too narrow
            measured = [x for x in old["curve"] if not x["extrapolated"]]
            old["curve"] = [{key: x[key] for key in ("checked", "accuracy")} for x in measured]
            page = (out / "repair.html").read_text()
            assert "intervals are withheld" in page and "% to " not in page.split("withheld")[1]
        assert_keeps(old, json.loads(path.read_text()))
    assert len(list(out.glob("re*.html"))) == 1 + (name == "checked")
    assert files_of(out / "store") == stored


def test_a_study_resumes_in_format_2_with_the_scores_that_are_still_right(released):
    folder = released("e14b93d")
    out, before = folder / "study", pd.read_csv(folder / "study/results.csv")
    own_id = json.loads((out / "store/store.json").read_text())["id"]
    study = [folder / "tickets.yaml", "--out", out, "--set", "save_models=false"]
    said("run", *study)
    assert json.loads((out / "store/store.json").read_text()) == {"format": 2, "id": own_id}
    after = pd.read_csv(out / "results.csv")
    assert set(after["status"]) == {"done"}
    # A fit that was made again would have taken another time. word-cnn's key is spelt anew.
    same = ["accuracy", "seconds", "rate_changed_texts"]
    pd.testing.assert_frame_equal(after[same], before[same], check_exact=True)
    assert len(mlflow_runs(out)[2]) == 8
    assert "8 done already, 0 to run" in printed("run", *study, "--dry-run")


def test_a_repair_goes_on_with_all_answers_and_takes_a_form_of_that_release(released):
    folder = released("e14b93d")
    out = folder / "checked"
    before = json.loads((out / "repair.json").read_text())
    assert (before["checked"], before["fixes"]) == (60, 10)

    printed("repair", folder / "tickets.csv", "--out", out)
    after = json.loads((out / "repair.json").read_text())
    for key in ("checked", "fixes", "label_error_rate"):
        assert after[key] == before[key]
    assert not after["outdated"] and "precision" in (out / "model/MLmodel").read_text()

    audit = ["audit", folder / "tickets.csv", "--out", out]
    printed(*audit, "--checked", folder / "not-handed-in.csv")
    assert json.loads((out / "audit.json").read_text())["check"]["filled"] == 70
    printed(*audit, "--seed", 1)  # whose answers were set aside
    assert json.loads((out / "audit.json").read_text())["check"]["filled"] >= 20


def test_a_stress_test_resumes_with_the_same_figures(released):
    folder = released("e14b93d")
    before = pd.read_csv(folder / "stress/results.csv")
    options = ["--noise", "typos", "--noise", "word-drop", "--level", 0.1, "--max-drop", 50]
    files = [folder / "checked/model", folder / "held-out.csv", "--out", folder / "stress"]
    assert "Passed" in printed("stress", *files, *options)
    after = pd.read_csv(folder / "stress/results.csv")
    pd.testing.assert_frame_equal(after[["accuracy", "changed"]], before[["accuracy", "changed"]])


def test_saved_models_predict_the_same(released):
    folder = released("e14b93d")
    models = [*folder.glob("study/models/*"), folder / "checked/model"]
    assert len(models) == 9
    for model in models:
        expected = pd.read_csv(folder / f"predicted/{model.name}.csv")
        found = pd.read_csv(io.StringIO(printed("predict", model, folder / "held-out.csv")))
        pd.testing.assert_frame_equal(found[list(expected)], expected, atol=2e-4)


@pytest.mark.parametrize("name", ["study", "checked", "stress"])
def test_gc_takes_nothing_that_a_folder_of_that_release_needs(released, name):
    out = released("e14b93d") / name
    outside = {path: x for path, x in files_of(out).items() if "store" not in path.parts}
    printed("gc", out, "--yes")
    assert outside.items() <= files_of(out).items()
    folder = Folder(out)
    assert not any(Results.read(plan, folder.store, {}).unfinished for plan in folder.plans())
    if name == "study":
        study = [out.parent / "tickets.yaml", "--out", out, "--set", "save_models=false"]
        assert "8 done already, 0 to run" in printed("run", *study, "--dry-run")
