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
    assert shown.accuracy.isna().to_dict() == {"twice": True, "shards": False, "argilla": True}
    assert "read rows twice" in shown.message["twice"] and "drafts" in shown.message["argilla"]

    with off_ray():
        output = " ".join(said("run", folder / "tickets.yaml", "--out", out).split())
    assert "read rows twice" in output and "drafts" in output
    assert output.count("read or split this file differently") == 2
    new = results(out)
    assert new.accuracy.notna().all()
    assert (new.seconds.shards, new.accuracy.shards) == (old.seconds.shards, old.accuracy.shards)
    assert list(new.scored_on == old.scored_on) == [False, True, False]


def test_an_audit_is_withheld_until_it_is_run_again(released):
    folder = released("misread")
    with pytest.raises(BadInput, match="withheld, since .* read rows twice"):
        printed("report", folder / "audit")
    output = " ".join(said("audit", folder / "twice", "--out", folder / "audit").split())
    assert "read rows twice" in output and "read 45 rows" in output
    printed("report", folder / "audit")
