"""What a person's fixes did to the share of wrong labels.

Counting the wrong labels that are left in the random sample would be wrong. People fix the rows
that they have checked, and a sample that was fixed no longer stands for the other rows. So the
sample only measures the labels as they were given, and the fixes are counted and subtracted. That
holds however the fixed rows were chosen.
"""

import pandas as pd

from sweep.analysis.audit_estimates import error_rate
from sweep.analysis.statistics import wilson
from sweep.store.audits import Interval


def error_rate_after(given: pd.Series, fixed: pd.Series, checked: pd.Series) -> Interval:
    """Estimate the share of the rows of `given` whose label in `fixed` is wrong.

    Fixes are taken to be right, unless the sample contradicts some. Then the others are taken to
    be as good as those in the sample, and the interval also covers the sample's own count.
    """
    truth, changed = checked.dropna(), given.index[given != fixed]
    seen = changed.intersection(truth.index)
    was_right, is_right = given[seen] == truth[seen], fixed[seen] == truth[seen]
    gain_of_a_fix = is_right.mean() - was_right.mean() if len(seen) else 1.0
    mended = gain_of_a_fix * len(changed) / len(given)

    before, in_sample = error_rate(given, checked), error_rate(fixed, checked)
    known = (fixed[truth.index] != truth).sum() / len(given)
    low, estimate, high = (
        min(max(share - mended, known), 1.0) for share in (before.low, before.estimate, before.high)
    )
    # Near 0 the subtraction squeezes the interval, which must not claim more than its rows can.
    high = max(high, wilson(estimate * len(truth), len(truth))[1])
    if not is_right.all():
        low, high = min(low, in_sample.low), max(high, in_sample.high)
    return Interval(estimate=estimate, low=low, high=high)
