"""An audit and a repair of several sources in one folder, with unlabelled and trusted rows."""

import json
from unittest.mock import patch

import pandas as pd
import pytest

import sweep
from tests.support import printed, tickets

EVERY = tickets(340, classes=("billing", "bug", "delivery", "refund"))
EVERY.index += 1000
OLD, ROWS = EVERY[300:], EVERY[:300].query("label != 'refund'")
TRUTH = ROWS["label"]
# Two sources take every bug for billing, and outvote the one that is right. Nobody saw ten rows.
BAD = TRUTH.replace("bug", "billing")
VOTES = ROWS[["text"]].assign(good=TRUTH.mask(TRUTH.index % 9 == 0, "bug"), a=BAD, b=BAD)
VOTES.iloc[:10, 1:] = None
LONG = VOTES.melt("text", var_name="who", value_name="label", ignore_index=False)


@pytest.fixture(scope="module")
def rounds(tmp_path_factory):
    """Audit, repair with some answers, and audit with more. Each step gives both pages."""
    out = tmp_path_factory.mktemp("sources")
    options, found = {"out": out, "annotator": "who", "quiet": True}, {}

    def keep(name, result):
        found[name] = result, *((out / x).read_text() for x in ("report.html", "repair.html"))

    with (
        patch("sweep.questions.audit.stages.mirroring"),
        patch("sweep.questions.repair.stages.mirroring"),
    ):
        check = sweep.audit(LONG, sample=60, **options).check.assign(true_label=TRUTH)
        keep("repair", sweep.repair(LONG, checked=check[:40], trusted=OLD, **options))
        found["figures"] = json.loads((out / "audit.json").read_text())
        keep("audit", sweep.audit(LONG, checked=check, **options))
    return found


def test_a_repair_follows_the_good_source_and_labels_every_item(rounds):
    result = rounds["repair"][0]
    rows = result.repaired
    assert rows.index.equals(TRUTH.index) and "who" not in rows
    assert (rows["given_label"] == TRUTH).mean() < 0.7 < 0.95 < (rows["label"] == TRUTH).mean()
    assert set(rows["reason"][:10]) <= {"labelled", "checked"} and (rows["weight"][:10] > 0).all()
    assert (result.figures.checked, result.figures.fixes) == (40, len(OLD))


def test_the_model_knows_a_class_that_only_trusted_rows_have(rounds, tmp_path):
    EVERY[:300].query("label == 'refund'")[["text"]].to_csv(tmp_path / "new.csv", index=False)
    printed("predict", rounds["repair"][0].model, tmp_path / "new.csv", "--out", tmp_path / "p.csv")
    assert (pd.read_csv(tmp_path / "p.csv")["predicted"] == "refund").mean() > 0.5


def test_the_pages_of_a_folder_link_to_each_other_and_never_disagree(rounds):
    result, audit, repair = rounds["repair"]
    assert 'href="repair.html"' in audit and 'href="report.html"' in repair
    assert 'href="check.html"' in repair
    assert "By 40 checked rows" in audit and "out of date" not in audit + repair
    assert rounds["figures"]["label_error_rate"] == vars(result.figures.label_error_rate)
    _, audit, repair = rounds["audit"]
    assert "out of date" in repair and "out of date" not in audit
