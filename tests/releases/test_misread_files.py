"""Results from a file that e14b93d misread are never served again."""

import pandas as pd
import pytest

from sweep import BadInput
from tests.support import off_ray, printed, said


def results(out):
    table = pd.read_csv(out / "results.csv")
    return table[table["evaluation"] == "dirty-cv"].set_index("dataset")


def test_a_study_withholds_them_and_then_computes_them_again_with_the_reason(released):
    folder = released("misread")
    out = folder / "study"
    old = results(out)
    printed("report", out)
    shown = results(out)
    reasons = {
        "twice": "read rows twice",
        "backed-up": "read rows twice",
        "argilla": "drafts",
        "suggested": "suggestions",
        "nfd": "in parts",
    }
    assert list(shown.accuracy.dropna().index) == ["shards"]
    assert all(reason in shown.message[name] for name, reason in reasons.items())

    again = ["run", folder / "tickets.yaml", "--out", out]
    with pytest.raises(BadInput, match="which column of suggested.json is the label"):
        printed(*again)
    (folder / "suggested.json").write_text((folder / "argilla.json").read_text())
    with off_ray():
        output = " ".join(said(*again).split())
    assert all(reason in output for reason in reasons.values())
    assert output.count("read or split this file differently") == len(reasons)
    new = results(out)
    assert new.accuracy.notna().all()
    assert (new.seconds.shards, new.accuracy.shards) == (old.seconds.shards, old.accuracy.shards)
    assert all(new.scored_on[name] < old.scored_on[name] for name in [*reasons][:3])


def test_an_audit_is_withheld_until_it_is_run_again(released):
    folder = released("misread")
    with pytest.raises(BadInput, match="withheld, since .* read rows twice"):
        printed("report", folder / "audit")
    output = " ".join(said("audit", folder / "twice", "--out", folder / "audit").split())
    assert "read rows twice" in output and "read 45 rows" in output
    printed("report", folder / "audit")
