"""What the first release stored opens whole, resumes without computing, and predicts the same."""

import io
import json
import re

import pandas as pd

from sweep.privacy import private
from tests.support import printed, said
from tests.sweep.data.rows import standard_error
from tests.sweep.reading import mlflow_runs, stored_scores

NEW_VERSIONS = ["word-cnn", "char-word-attention"]  # these are fitted again


def metrics(out):
    return {run.info.run_name: run.data.metrics for run in mlflow_runs(out)[2]}


def assert_same_results(out, before, rows=slice(None)):
    """A fit that was made again would have other `seconds`. Only the keys may be new."""
    after, same = pd.read_csv(out / "results.csv"), before.columns.drop("score_keys")
    pd.testing.assert_frame_equal(after[same][rows], before[same][rows], check_exact=True)


def test_a_study_reports_and_resumes_with_the_same_results_and_runs(released):
    folder = released("format-1")
    out = folder / "study"
    before, stored, logged = pd.read_csv(out / "results.csv"), stored_scores(out), metrics(out)
    printed("report", out)
    assert_same_results(out, before)

    saved = set(out.glob("models/*"))
    on_the_cpu = ["--set", "models.3.gpu=0", "--set", "models.5.gpu=0"]
    notes = said("run", folder / "tickets.yaml", "--out", out, *on_the_cpu)
    assert "5 done already, 2 to run" in notes
    assert re.findall(r"Cells with (\S+) are computed again", notes) == NEW_VERSIONS
    after, is_new = pd.read_csv(out / "results.csv"), before["model"].isin(NEW_VERSIONS)
    assert_same_results(out, before, ~is_new)
    assert set(after["status"]) == {"done"}
    assert not set(after["score_keys"][is_new]) & set(before["score_keys"])
    assert stored.items() <= stored_scores(out).items()
    assert saved < set(out.glob("models/*"))
    client, _, children = mlflow_runs(out)
    assert len(children) == len(logged) == 7
    kept = {
        name: now for name, now in metrics(out).items() if not any(x in name for x in NEW_VERSIONS)
    }
    assert len(kept) == 5
    assert all(logged[name].items() <= now.items() for name, now in kept.items())
    assert all(client.list_artifacts(run.info.run_id) for run in children)


def test_the_resolved_study_finds_its_stored_cells(released):
    """It spells the default of `clip_norm` as 0.0, and the keys were made with 0."""
    folder = released("format-1")
    resolved = (folder / "study/study.yaml").read_text()
    assert "clip_norm: 0.0" in resolved
    (folder / "again.yaml").write_text(re.sub(r"/tmp/noisesweep-release", str(folder), resolved))
    outlook = printed("run", folder / "again.yaml", "--out", folder / "study", "--dry-run")
    assert "5 done already, 2 to run" in outlook  # `char-cnn` is among the five


def test_an_audit_reports_and_resumes_with_the_same_figures(released):
    folder = released("format-1")
    out = folder / "audit"
    before, stored = json.loads((out / "audit.json").read_text()), stored_scores(out)
    table, answers = pd.read_csv(out / "results.csv"), (out / "check.csv").read_bytes()
    kept = ["dirty_accuracy", "true_accuracy", "label_error_rate", "dirty_score", "check", "rows"]

    def assert_same_figures():
        after = json.loads((out / "audit.json").read_text())
        assert {key: after[key] for key in kept} == {key: before[key] for key in kept}
        assert_same_results(out, table)

    printed("report", out)
    assert_same_figures()
    options = ["--checked", out / "check.csv", "--fixes", folder / "fixes.csv"]
    assert "3 done already, 0 to run" in said(
        "audit", folder / "tickets.csv", "--out", out, *options
    )
    assert_same_figures()
    assert stored.items() <= stored_scores(out).items()
    assert (out / "check.csv").read_bytes() == answers
    assert len(mlflow_runs(out)[2]) == 4


def test_predict_says_what_it_read_on_standard_error(released, tmp_path):
    model = next(released("format-1").glob("study/models/*svm*"))
    (tmp_path / "new.csv").write_text("id;text\n1;late, again\n2;lost\n\nTotal;2\n")
    said = standard_error("predict", model, tmp_path / "new.csv")
    assert 'left out the footer in row 5: "Total, 2"' in said
    assert "new: read 2 rows" in said


def test_saved_models_predict_the_same_also_through_mlflow(released):
    folder = released("format-1")
    models, texts = sorted(folder.glob("study/models/*")), pd.read_csv(folder / "tickets.csv")
    assert len(models) == 7
    for model in models:
        expected = pd.read_csv(folder / f"predicted/{model.name}.csv")
        found = pd.read_csv(io.StringIO(printed("predict", model, folder / "tickets.csv")))
        pd.testing.assert_frame_equal(found, expected, atol=2e-4)
        with private():
            import mlflow.pyfunc

            labels = mlflow.pyfunc.load_model(model).predict(texts)
        assert list(labels) == list(expected["predicted"])
