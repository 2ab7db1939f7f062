"""A wrong result that the first release stored is never served again."""

import json

import pandas as pd
import pytest

from tests.support import off_ray, printed, said
from tests.sweep.reading import mlflow_runs, stored_scores

COPIES = ("copies", "svm", "flip", "dirty-cv-grouped")
FLIPS = ("partial", "svm", "flip", "clean")
REPLICAS = ("partial", "svm", "duplicates", "clean")
ONE_COLUMN = ("tickets", "mine:OneColumn", "flip", "clean")
RIGHT = ("tickets", "svm", "flip", "dirty-cv-grouped")


def results(out):
    return pd.read_csv(out / "results.csv", index_col=["dataset", "model", "noise", "evaluation"])


def test_wrong_results_are_withheld_and_then_computed_again_with_the_reason(released):
    folder = released("wrong-results")
    out = folder / "study"
    old, stored = results(out), stored_scores(out)
    assert old.accuracy[COPIES] > 0.9 and old.accuracy[ONE_COLUMN] == 0.5
    assert old.rate_wrong_labels[FLIPS] < 0.2 and old.rate_replicated[REPLICAS] < 0.1

    printed("sync", out)
    shown = results(out)
    for place, why in [
        (COPIES, "identical texts"),
        (REPLICAS, "duplicates"),
        (ONE_COLUMN, "proba"),
    ]:
        assert pd.isna(shown.accuracy[place]) and why in shown.message[place]
    assert shown.accuracy[RIGHT] == old.accuracy[RIGHT]
    assert shown.rate_wrong_labels[FLIPS] == pytest.approx(0.5, abs=0.15)
    logged = {run.info.run_name: run.data.metrics for run in mlflow_runs(out)[2]}
    assert "dirty-cv-grouped/accuracy" not in logged["copies · svm · flip 0 · seed 0"]
    rate = logged["partial · svm · flip 0.5 · seed 0"]["rate/wrong_labels"]
    assert rate == pytest.approx(shown.rate_wrong_labels[FLIPS])

    with off_ray():
        output = said("run", folder / "tickets.yaml", "--out", out)
    assert all(why in output for why in ("identical texts", "no duplicates", "predict_proba"))
    new = results(out)
    assert new.accuracy[COPIES] < 0.7 and new.accuracy[ONE_COLUMN] > 0.9
    assert new.rate_replicated[REPLICAS] == pytest.approx(0.25, abs=0.1)
    assert new.rate_wrong_labels[FLIPS] == shown.rate_wrong_labels[FLIPS]
    assert list(new.seconds[[RIGHT, FLIPS]]) == list(old.seconds[[RIGHT, FLIPS]])  # not refitted
    assert (
        len(stored.items() - stored_scores(out).items()) == 5
    )  # the own model's, and those of duplicates


def test_a_share_of_wrong_labels_that_was_counted_in_a_fixed_sample_is_withheld(released):
    out = released("format-1") / "audit"
    for record in out.glob("store/audits/*.json"):
        stored = json.loads(record.read_text())
        if fixes := stored["figures"]["after_fixes"]:
            fixes |= {"changed": 1, "label_error_rate": {"estimate": 0, "low": 0, "high": 0.019}}
        record.write_text(json.dumps(stored))
    printed("report", out)
    assert "label_error_rate" not in json.loads((out / "audit.json").read_text())["after_fixes"]
    assert "is withheld" in (out / "report.html").read_text()


def test_an_audit_without_a_file_of_answers_keeps_its_fixes(released):
    folder = released("format-1")
    out = folder / "audit"
    before = json.loads((out / "audit.json").read_text())["after_fixes"]["changed"]
    printed("audit", folder / "tickets.csv", "--out", out)
    assert json.loads((out / "audit.json").read_text())["after_fixes"]["changed"] == before > 0
