import pytest

from sweep.questions.repair.record import ClassRows, RepairFigures
from sweep.questions.repair.sentences import warnings


@pytest.mark.parametrize("remedy", ["fix", "prune", "relabel"])
def test_only_relabel_is_said_to_move_rows_into_a_class(remedy):
    rare = ClassRows(label="rare", before=9, after=9, checked=1)
    counts = {"rows": 900, "checked": 200, "skipped": 0, "fixes": 0, "reasons": {}}
    figures = RepairFigures(model="svm", remedy=remedy, baseline="svm", classes=[rare], **counts)
    [sentence] = warnings(figures)
    assert ("moved into it" in sentence) == (remedy == "relabel")
