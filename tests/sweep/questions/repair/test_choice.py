"""Which method a repair chooses, and which rows it asks about next."""

import numpy as np
import pandas as pd

from sweep.questions.repair.choice import Contest
from sweep.questions.repair.record import Method
from sweep.questions.repair.rows import worth_checking

FIX, RELABEL = (Method(model="svm", remedy=name) for name in ("fix", "relabel"))
TRUTH = pd.Series(["common"] * 180 + ["rare"] * 20)


def winner(fix, relabel, truth=TRUTH, **options):
    predictions, copies = {FIX: fix, RELABEL: relabel}, truth.index.to_series()
    return Contest(predictions, truth, FIX, {FIX, RELABEL}, "svm", copies, **options).winner


def rare_from(first, last=200):
    return pd.Series(["common"] * first + ["rare"] * (last - first) + ["common"] * (200 - last))


def test_a_class_is_not_given_up_for_a_little_accuracy():
    assert winner(fix=rare_from(162, 196), relabel=rare_from(200)) == FIX  # 178 right against 180


def test_macro_f1_as_the_aim_gives_up_more_accuracy():
    methods = {"fix": rare_from(145), "relabel": rare_from(200)}  # 165 right against 180
    assert winner(**methods) == RELABEL and winner(**methods, aim="macro_f1") == FIX


def test_trusted_rows_make_up_for_a_small_sample():
    few = TRUTH[170:190]
    assert winner(few, few, few) == FIX and winner(few, few, few, trusted=300) == RELABEL


def test_the_next_rows_are_the_least_sure_after_some_of_each_class_that_has_few_answers():
    scored = pd.DataFrame({"predicted": ["seen"] * 500 + ["missed"] * 5})
    scored["label_score"] = np.linspace(0, 1, 505)
    rows = worth_checking(scored, pd.Series(["seen"] * 9))
    assert scored["predicted"][rows[:2]].tolist() == ["missed"] * 2
    assert rows[2:].tolist() == list(range(198))
