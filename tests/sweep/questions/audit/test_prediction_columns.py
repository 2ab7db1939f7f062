"""Reading the columns of `audit --predictions`."""

import pandas as pd
import pytest

from sweep import BadInput
from sweep.checking.labelled_file import LabelledFile
from sweep.progress import Silent
from sweep.questions.audit.request import AuditRequest, read_predictions
from sweep.study.loading import load_table


@pytest.fixture
def read(tmp_path):
    def read(labels, predicted, name="model", **reading):
        frame = pd.DataFrame({"text": list("wxyz"), "label": labels, "model": predicted})
        frame.to_csv(tmp_path / "a.csv", index=False)
        request = AuditRequest(load_table(tmp_path / "a.csv", **reading), predictions=(name,))
        data, notes = LabelledFile.read(request.entry), []
        (progress := Silent()).note = notes.append
        found = read_predictions(data, request, data.corpus.classes, progress)
        return found[name].fillna("wrong").tolist(), " ".join(notes)

    return read


def test_whole_numbers_that_a_gap_made_into_floats_are_still_their_classes(read):
    found, notes = read([0, 1, 0, 1], [0, 1, None, 0])
    assert (found, "blank in 1 row" in notes) == (["0", "1", "wrong", "0"], True)


def test_an_answer_that_is_no_class_counts_as_wrong_with_a_note(read):
    found, notes = read(list("abab"), ["A", " b", "I cannot say", "a"])
    assert (found, '"I cannot say"' in notes) == (["a", "b", "wrong", "a"], True)


def test_a_label_map_renames_the_predictions_too(read):
    assert read(list("abca"), list("ccab"), label_map={"c": "b"})[0] == list("bbab")
    assert read(list("abab"), ["L0", "L1"] * 2, label_map={"L0": "a", "L1": "b"})[0] == list("abab")


@pytest.mark.parametrize(
    ("predicted", "name", "message"),
    [
        (["LABEL_0", "LABEL_1", "LABEL_0", "a"], "model", 'such as "LABEL_0", are none of the labels'),
        ([None] * 4, "model", "is empty"),
        (list("abab"), "modle", "Its columns: text, label, model"),
    ],
)  # fmt: skip
def test_a_column_that_would_score_nothing_is_refused(read, predicted, name, message):
    with pytest.raises(BadInput, match=message):
        read(list("abab"), predicted, name)
