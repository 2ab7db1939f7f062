"""What the simple remedies do to labels and weights."""

import numpy as np
import pytest

from tests.support import tickets
from trainables.model import Training
from trainables.models import MODELS
from trainables.remedies import REMEDIES
from trainables.remedies.base import NO_CLASS, CheckedRows
from trainables.remedies.out_of_fold import out_of_fold_scores
from trainables.remedies.prune import disputed
from trainables.texts import Texts

STRINGS = list(tickets(300)["text"])
TRUE = np.arange(300) % 3
WRONG = np.arange(300) % 5 == 0
NOISY = Training(Texts.of(STRINGS), (TRUE + WRONG) % 3, 3)
SVM = MODELS["svm"]()


def test_pruning_drops_most_wrong_labels_and_few_right_ones():
    repaired = REMEDIES["prune"]().apply(NOISY, CheckedRows.none(), SVM)
    dropped = repaired.weights == 0
    assert dropped[WRONG].mean() > 0.7 and dropped[~WRONG].mean() < 0.05
    assert len(repaired.applied_to(NOISY).texts) == 300 - dropped.sum()


def test_pruning_erases_no_class():
    chances = np.array([[0.9, 0.1], [0.7, 0.3], [0.95, 0.05]], np.float32)
    assert not disputed(chances, np.array([0, 0, 1])).any()


def test_checked_only_trains_on_the_checked_rows_that_have_a_class():
    checked = CheckedRows(np.array([0, 5, 7]), np.array([0, 2, NO_CLASS]))
    kept = REMEDIES["checked-only"]().apply(NOISY, checked, SVM).applied_to(NOISY)
    assert kept.texts.strings.to_pylist() == [STRINGS[0], STRINGS[5]]
    assert kept.labels.tolist() == [0, 2]


def test_a_copy_of_a_row_does_not_give_its_label_away_out_of_fold():
    labels = np.tile(np.random.default_rng(0).integers(3, size=300), 2)
    scores = out_of_fold_scores(SVM, Training(Texts.of(STRINGS * 2), labels, 3), folds=5)
    assert (scores.argmax(1) == labels).mean() == pytest.approx(1 / 3, abs=0.1)
