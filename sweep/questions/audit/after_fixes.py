"""What a person's fixes did to the share of wrong labels.

Counting the wrong labels that are left in the random sample would mislead. People fix the rows that
they have checked, and a sample that was fixed no longer stands for the other rows. So the sample
measures the labels as they were given, and the fixes are counted and subtracted. That holds however
the fixed rows were chosen.
"""

import pandas as pd

from sweep.checking.estimates import error_rate
from sweep.stats.intervals import Interval, Z, wilson


def contradicted(given: pd.Series, fixes: pd.Series, checked: pd.Series) -> pd.Series:
    """Pick the fixes that give a checked row a label that is neither its given nor its true one."""
    truth = checked.dropna()
    seen = fixes[fixes.index.isin(truth.index)]
    return seen[(seen != truth[seen.index]) & (seen != given[seen.index])]


def error_rate_after(
    given: pd.Series, fixed: pd.Series, wrong_fixes: pd.Series, checked: pd.Series
) -> Interval:
    """Estimate the share of wrong labels in `fixed`.

    It has the rows of `given`, and any that got their first label. A label that was taken away is
    missing, and counts neither as wrong nor among the labels.

    A fix is taken to be right, but each of `wrong_fixes`, which the sample contradicts, stands for
    as many wrong fixes outside the sample as any checked row stands for rows.
    """
    truth, labels_left = checked.dropna(), max(fixed.count(), 1)
    fixed = fixed[given.index]
    was_wrong, has_label = given[truth.index] != truth, fixed.notna()
    known = ((fixed[truth.index] != truth) & has_label[truth.index]).sum()
    unchecked = (given != fixed).drop(truth.index)
    # A wrong fix mends nothing. If the label was right, it adds an error, unless it took it away.
    setback = (1 + has_label[wrong_fixes.index] - was_wrong[wrong_fixes.index]).reindex(
        truth.index, fill_value=0
    )
    # The errors that were mended, if every unchecked change is right and if every one does harm.
    most = was_wrong.sum() - known + unchecked.sum()
    least = was_wrong.sum() - known - (unchecked & has_label[unchecked.index]).sum()
    mended = max(most - setback.mean() * len(unchecked), least)

    before, rows = error_rate(given, checked), len(given)
    margin = Z * (was_wrong + setback).std(ddof=0) / len(truth) ** 0.5
    more = max(0.0, margin - (before.high - before.low) / 2) if len(wrong_fixes) else 0.0
    shares = (
        before.low - min(mended / rows + more, most / rows),
        before.estimate - mended / rows,
        before.high - max(mended / rows - more, least / rows),
    )
    low, estimate, high = (min(max(share * rows, known) / labels_left, 1.0) for share in shares)
    # Near 0 the subtraction squeezes the interval, which must not claim more than its rows can.
    high = max(high, wilson(estimate * len(truth), len(truth))[1])
    return Interval(estimate=estimate, low=low, high=high)
