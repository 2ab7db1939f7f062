import pytest

from sweep.models.calibration import Calibration, Fall
from sweep.questions.repair.record import Change, ClassRows, NewLabels, RepairFigures
from sweep.questions.repair.routing import routing_of
from sweep.questions.repair.sentences import outline
from sweep.stats.intervals import Interval


def around(share):
    return Interval(share, share - 0.05, share + 0.05)


def change(before, after):
    return Change(before=around(before), after=around(after), gain=around(after - before))


def said(classes=(), **more):
    counts = {"rows": 900, "checked": 200, "skipped": 0, "fixes": 0, "reasons": {}}
    scores = {**dict(change(0.45, 0.7)), "macro_f1": change(0.5, 0.48)}
    method = {"model": "svm", "remedy": "relabel", "baseline": "svm"}
    return outline(RepairFigures(classes=classes, **method, **counts | more, **scores))


def test_a_gain_is_not_told_without_the_class_that_it_gave_up():
    scores = {"in_sample": 13, "recall": change(0.62, 0.08), "falls": True}
    found = said([ClassRows(label="rare", before=90, after=9, checked=20, **scores)])
    assert "gains +25.0 points" in found.answer and "misses much more of “rare”" in found.answer
    assert ["from 62% to 8%" in each for each in found.doubts] == [True]


def test_a_class_that_shrinks_is_named_only_if_the_sample_cannot_judge_it():
    for checked, is_named in ((1, True), (20, False)):
        found = said([ClassRows(label="rare", before=90, after=9, checked=checked)])
        assert not found.doubts and ("“rare” (90 to 9)" in found.further[0]) == is_named


def test_the_metric_that_was_aimed_at_leads_and_decides_the_claim():
    assert "no gain is proven: true macro-F1 goes from 50.0%" in said(metric="macro_f1").answer


@pytest.mark.parametrize(
    ("right", "are_better", "advice"),
    [(0.97, True, "safe to write"), (0.45, True, "only those"), (0.45, False, "do not write")],
)
def test_writing_back_is_called_safe_only_if_nearly_all_new_labels_are_right(
    right, are_better, advice
):
    labels = NewLabels(rows=300, right=around(right), were_right=around(0.3), are_better=are_better)
    assert advice in said(relabelled=labels).further[0]


def test_wrong_trusted_rows_and_texts_of_no_class_are_named_unless_they_are_few():
    assert not said(trusted_in_sample=60, trusted_wrongly=3, no_class=4).doubts
    first, second = said(trusted_in_sample=60, trusted_wrongly=25, no_class=58).doubts
    assert "No class fits 58 of the 200" in first and "contradict 25 of the 60 trusted" in second


def test_the_highest_precision_is_named_and_so_is_a_fall_with_its_cure():
    sample = Calibration(scores=range(50, 0, -1), right=[True] * 50, probabilities=())
    fall = Fall(precision=0.8, before=0.93, after=0.6)
    routing = said(routing=routing_of(sample)).further[0]
    assert "all texts at 92% precision" in routing and "About 22 more rows" in routing
    (doubt,) = said(earlier_model=fall, skipped=24).doubts
    assert "routes 60% of the texts. An earlier one routed 93%" in doubt and "24 new" in doubt
