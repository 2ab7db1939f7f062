"""What an audit says of each class, from made-up predictions with known answers."""

import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from sweep.checking.copying import JudgedLabels
from sweep.questions.audit.estimates import class_figures
from sweep.questions.audit.figures import OutOfFold, figures_of
from sweep.questions.audit.page import audit_summary
from sweep.questions.audit.record import Audit
from sweep.questions.audit.sentences import outline
from sweep.stats.intervals import Interval


def labels(*runs):
    return pd.Series([name for name, count in runs for _ in range(count)], dtype="str")


def wilson(hits, total):
    return binomtest(hits, total).proportion_ci(method="wilson")


TRUTH = labels(("a", 100), ("b", 64), ("<i>c", 36))
PREDICTED = labels(("a", 97), ("b", 65), ("a", 16), ("<i>c", 22))


def figures(given=TRUTH, predicted=PREDICTED):
    judged = JudgedLabels(given, given, TRUTH, copied=given.index[:0], in_doubt=0)
    return figures_of(OutOfFold(given, {"svm": predicted}), {}, TRUTH, judged, ())


def test_precision_recall_and_the_matrix_are_scikit_learns():
    found, names = figures(given=PREDICTED), ["<i>c", "b", "a"]
    precision, recall, *_ = precision_recall_fscore_support(TRUTH, PREDICTED, labels=names)
    classes = {each.label: each for each in found.classes["svm"]}
    assert [classes[name].precision.estimate for name in names] == pytest.approx(precision)
    assert [classes[name].recall.estimate for name in names] == pytest.approx(recall)
    assert (classes["<i>c"].recall.low, classes["<i>c"].recall.high) == pytest.approx(
        wilson(22, 36)
    )
    pairs = {(each.given, each.true): each.rows for each in found.label_pairs}
    matrix = [[pairs.get((given, true), 0) for given in names] for true in names]
    assert matrix == confusion_matrix(TRUTH, PREDICTED, labels=names).tolist()


def test_skipped_rows_widen_a_classs_intervals_to_their_worst_case():
    checked = labels(("a", 10), (None, 5), ("b", 10))
    predicted = labels(("a", 8), ("b", 2), ("a", 3), ("b", 2), ("a", 1), ("b", 9))
    [a] = [each for each in class_figures(predicted, checked) if each.label == "a"]
    assert (a.recall.low, a.recall.high) == pytest.approx((wilson(8, 12).low, wilson(11, 13).high))
    assert (a.precision.low, a.precision.high) == pytest.approx((wilson(8, 12).low, wilson(11, 12).high))  # fmt: skip


def test_a_weak_class_is_named_and_one_that_may_be_unlucky_is_called_so():
    said = " ".join(outline(figures(given=PREDICTED)).sentences)
    assert "svm finds only 61.1% (44.9% to 75.2%) of “<i>c”." in said
    assert (
        "Of the 19 wrong labels among the checked rows, 14 say “a” where the truth is “<i>c”"
        in said
    )
    said = " ".join(outline(figures(predicted=TRUTH.mask(TRUTH.index >= 198, "a"))).sentences)
    assert "of “<i>c”. That is below its accuracy, but the sample cannot rule out chance" in said
    assert "By class" not in " ".join(outline(figures(predicted=TRUTH)).sentences)


def test_a_class_name_stays_text_in_a_notebook():
    audit = Audit(file="a", seed=0, sample=200, figures=figures(), suspects=(), review_files={})
    html = audit_summary(audit)
    assert "&lt;i&gt;c" in html
    assert "<i>c" not in html


def test_a_share_of_wrong_labels_that_is_not_the_samples_own_is_explained():
    found = figures(given=PREDICTED)
    assert "changes to your data" not in " ".join(outline(found).sentences)
    found = found.model_copy(update={"label_error_rate": Interval(0.094, 0.06, 0.14)})
    assert "have 9.5% wrong labels. The 9.4% for all" in " ".join(outline(found).sentences)
