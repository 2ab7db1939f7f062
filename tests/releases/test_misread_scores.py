"""Telling the first release's misread probabilities from its right scores."""

import numpy as np
import pyarrow as pa
import pytest

from sweep.store.migration import is_misread
from sweep.store.records import StoredScore
from sweep.store.store import Store

LABELS = np.array([0, 0, 1, 1])
SOFT, SOME_ZERO, HARD = np.array([[0.1, 0.2, 0.8, 0.9], [0, 0.2, 0.8, 1], [0, 0, 1, 1]])


@pytest.mark.parametrize(
    ("columns", "is_wrong"),
    [
        pytest.param([-SOFT, SOFT], True, id="(n,)"),
        pytest.param([-SOME_ZERO, SOME_ZERO], True, id="(n,) with an exact 0"),
        pytest.param([-HARD, HARD], False, id="(n,) of 0 and 1"),
        pytest.param([SOFT, SOFT], True, id="(n, 1)"),
        pytest.param([HARD, HARD], True, id="(n, 1) of 0 and 1"),
        pytest.param([0 * SOFT, 0 * SOFT], True, id="all too small"),
        pytest.param(
            [np.array([0.9, 0, 0, 0]), np.array([0, 0, 0, 0.9])], True, id="some too small"
        ),
        pytest.param(
            [np.log([1, 0.2, 0.1, 0.1]), np.log([0.1, 0.8, 0.9, 1])], False, id="logarithms"
        ),
        pytest.param([1 - SOFT, SOFT], False, id="two columns"),
        pytest.param([0.5 - SOFT, SOFT - 0.5], False, id="a margin"),
        pytest.param([np.zeros(4), np.ones(4)], False, id="always one class"),
    ],
)
def test_only_scores_that_were_misread_are_computed_again(tmp_path, columns, is_wrong):
    store = Store(tmp_path)
    scores, names = np.stack(columns, axis=1), np.array(["a", "b"])
    predicted = names[scores.argmax(1)].tolist()
    rows = {"id": range(4), "predicted": predicted, "score": scores.max(1)}
    rows["label_score"] = scores[range(4), LABELS]
    store.scores.table("key").write_table(pa.table(rows))
    confusion = [(label, each, 1) for label, each in zip(names[LABELS], predicted, strict=True)]
    rest = {"trained_on": 4, "seconds": 1, "device": "cpu", "versions": {}, "finished": 0}
    store.scores["key"] = StoredScore(confusion=confusion, losses=(), warning="", **rest)
    assert is_misread("key", store) == is_wrong
