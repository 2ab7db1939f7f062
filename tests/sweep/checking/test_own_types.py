"""A result's tables have labels of the data's own type, and answers of that type are understood."""

from unittest.mock import patch

import pandas as pd
import pytest

import sweep
from sweep.checking.own_types import in_own_type
from tests.support import tickets

FRAME = tickets(60, classes="ab")
IS_A = FRAME["label"] == "a"
TRUTHS = {
    "bool": IS_A,
    "int8": IS_A.astype("int8"),
    "float": IS_A.map({True: 1.0, False: 2.5}),
    "categories": (IS_A * 10).astype("category"),
    "nullable": IS_A.astype("Int64"),
}


@pytest.mark.parametrize(
    ("own", "labels", "expected"),
    [
        (pd.Series([1, 2]), ["2", None, "3"], pd.Series([2, None, 3], dtype="Int64")),
        (pd.Series([1, 2]), ["2", "other"], pd.Series([2, "other"])),
        (pd.Series([True, False]), ["false", None], pd.Series([False, None], dtype="boolean")),
        (pd.Series([True, False]), ["false", "other"], pd.Series([False, "other"])),
        (pd.Series([True, None]), ["True", None], pd.Series([True, None])),
        (pd.Series([1.0, None]), ["1", None], pd.Series([1.0, None])),
        (pd.Series(["1", "01"]), ["01", None], pd.Series(["01", None])),
        (pd.Series(["b"], dtype="category"), ["a"], pd.Series(pd.Categorical(["a"], ["b", "a"]))),
    ],
)
def test_a_type_widens_only_as_far_as_the_labels_need(own, labels, expected):
    pd.testing.assert_series_equal(in_own_type(pd.Series(labels, dtype="str"), own), expected)


@pytest.mark.parametrize("kind", TRUTHS)
def test_every_table_has_the_frames_type_and_takes_answers_in_it(kind, tmp_path):
    truth = TRUTHS[kind].set_axis(FRAME.index + 7)
    frame = FRAME.set_axis(truth.index).assign(label=truth)
    frame.loc[7, "label"] = truth[8]
    options = {"out": tmp_path, "models": "svm", "sample": 15, "quiet": True}
    with patch("sweep.questions.audit.stages.mirroring"):
        audit = sweep.audit(frame, **options)
    assert audit.suspects["label"].sort_index().equals(frame["label"])
    assert audit.suspects["suggested_label"].dtype == truth.dtype
    assert (audit.suspects["suggested_label"].sort_index() == truth).mean() > 0.9

    checked, fixes = audit.check.assign(true_label=truth), audit.suspects.assign(label=truth)
    with patch("sweep.questions.repair.stages.mirroring"):
        repair = sweep.repair(frame, checked=checked, fixes=fixes, **options)
    assert repair.repaired["label"].equals(truth)
    assert repair.repaired["given_label"].equals(frame["label"])
    assert repair.next["label"].equals(frame["label"][repair.next.index])
