"""The shapes in which people's models give their predictions."""

import numpy as np
import pandas as pd
import pytest

from sweep.models.existing.outputs import NotALabel, labels_in

SCORES = np.array([[0.1, 0.7, 0.2], [0.5, 0.3, 0.2], [0.1, 0.1, 0.8], [0.2, 0.6, 0.2]])
NAMES = ["0", "1", "2"]


def ranked(row):
    return [NAMES[n] for n in np.argsort(-row)]


SHAPES = {
    "labels": lambda x: x.argmax(1),
    "a column of labels": lambda x: x.argmax(1)[:, None],
    "scores": lambda x: x,
    "a tuple of scores": lambda x: tuple(map(tuple, x)),
    "one-hot": lambda x: np.eye(3, dtype=int)[x.argmax(1)].tolist(),
    "one-hot booleans": lambda x: np.eye(3, dtype=bool)[x.argmax(1)],
    "votes": lambda x: 5 * np.eye(3, dtype=int)[x.argmax(1)],
    "dicts of scores": lambda x: [dict(zip(NAMES, row, strict=True)) for row in x],
    "a dict of scores": lambda x: dict(zip(NAMES, x.T, strict=True)),
    "a frame of scores": pd.DataFrame,
    "a frame of one column": lambda x: pd.DataFrame({"queue": x.argmax(1)}),
    "a frame with labels": lambda x: pd.DataFrame({"p": x.max(1), "label": x.argmax(1)}),
    "labels and scores": lambda x: (x.argmax(1), x.max(1)),
    "scores and labels": lambda x: (x.max(1), x.argmax(1)),
    "labels and all scores": lambda x: (x.argmax(1), x),
    "fastText": lambda x: ([ranked(row)[:1] for row in x], [row[[row.argmax()]] for row in x]),
    "fastText's top two": lambda x: ([ranked(row)[:2] for row in x], -np.sort(-x)[:, :2]),
    "a pair for each text": lambda x: [(ranked(row)[0], row.max()) for row in x],
    "a pair for each class": lambda x: [list(zip(NAMES, row, strict=True)) for row in x],
    "zero-shot": lambda x: [{"sequence": "a", "labels": NAMES, "scores": row} for row in x],
}


@pytest.mark.parametrize("texts", [1, 2, 3, 4])
def test_each_shape_gives_the_top_label_however_many_texts_there_are(texts):
    for name, shape in SHAPES.items():
        assert labels_in(shape(SCORES[:texts]), texts) == ["1", "0", "2", "1"][:texts], name


@pytest.mark.parametrize(
    "result",
    [(1, 0.9), [2, 0, 1], ["a", "b"], 0.5, None, [], {"index": 2, "score": 0.9}, [0.1, np.nan]],
)
def test_a_result_that_could_be_misread_is_refused(result):
    with pytest.raises(NotALabel):
        labels_in([result] * 3, 3)


def test_class_numbers_beside_their_scores_are_not_taken_for_scores():
    both = np.column_stack([SCORES.argmax(1), SCORES.max(1)])
    for output in both, pd.DataFrame(both, columns=["class_id", "confidence"]):
        with pytest.raises(NotALabel, match="whole numbers stand beside scores"):
            labels_in(output, 4)
    assert labels_in([[1.0, 1e-30], [1.0, 1e-20], [1.0, 1e-25]], 3) == ["0"] * 3
    assert labels_in([[0.5, 0.0], [0.5, 2.0], [0.5, 1.0]], 3) == ["0", "1", "1"]
