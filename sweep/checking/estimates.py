"""Figures from the checked random sample, which holds true labels by row.

A row that a person skipped has a missing label. Intervals are Wilson's. Prediction-powered ones are
little narrower, and miss the truth far too often when few labels are wrong.
"""

from collections.abc import Mapping

import pandas as pd

from sweep.checking.review_files import ReviewFile
from sweep.stats.intervals import Interval, Z, share, wilson
from sweep.store.records import Record
from sweep.wording import counted, shortened


class Agreement(Record):
    """How far checkers agree on the rows that several of them have answered."""

    shared: int
    agreed: int
    share: Interval
    unsettled: int  # rows of the data


def right(labels: pd.Series, checked: pd.Series) -> pd.Series:
    """Say for each checked row whether its label in `labels` is the true one."""
    truth = checked.dropna()
    return labels.reindex(truth.index) == truth


def on_sample(hits: pd.Series, checked: pd.Series) -> Interval:
    """Estimate the share of hits, allowing for the rows that were skipped."""
    return share(int(hits.sum()), len(hits), len(checked) - len(hits))


def error_rate(given: pd.Series, checked: pd.Series) -> Interval:
    """Estimate the share of wrong labels. The labels must not depend on the checked rows."""
    return on_sample(~right(given, checked), checked)


def contradicted(given: pd.Series, fixes: pd.Series, checked: pd.Series) -> pd.Series:
    """Pick the fixes that give a checked row a label that is neither its given nor its true one."""
    truth = checked.dropna()
    seen = fixes[fixes.index.isin(truth.index)]
    return seen[(seen != truth[seen.index]) & (seen != given[seen.index])]


def error_rate_after(
    given: pd.Series, fixed: pd.Series, wrong_fixes: pd.Series, checked: pd.Series
) -> Interval:
    """Estimate the share of wrong labels in `fixed`.

    Counting those that are left in the sample would mislead. People fix the rows that they have
    checked, and a sample that was fixed no longer stands for the other rows. So the sample measures
    the labels as they were given, and the fixes are counted and subtracted. That holds however the
    fixed rows were chosen.

    `fixed` has the rows of `given`, and any that got their first label. A label that was taken
    away is missing, and counts neither as wrong nor among the labels.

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


def shown(interval: Interval | None) -> str:
    """Write a share with its interval, as in "45.5% (38.7% to 52.4%)"."""
    if not interval:
        return "–"
    return f"{interval.estimate:.1%} ({interval.low:.1%} to {interval.high:.1%})"


def on_checkers(agreement: Agreement | None) -> list[str]:
    """Say how far several checkers agree, if there are several."""
    if not agreement:
        return []
    return [
        f"Your checkers agree on {agreement.agreed:,} of the {counted(agreement.shared, 'row')} "
        f"that they share, or {shown(agreement.share)}."
    ]


def to_settle(agreement: Agreement | None, files: Mapping[str, ReviewFile]) -> list[str]:
    if not (agreement and agreement.unsettled):
        return []
    return [
        f"Settle the {counted(agreement.unsettled, 'row')} on which your checkers differ: fill "
        f"in {files['disagreements.csv'].name}, and hand it in as checked rows."
    ]


def on_open_rows(count: int, before_last: int) -> list[str]:
    """Say what is left to check. `before_last` of those rows come before the last answered one."""
    said = f"The random sample has {counted(count, 'row')} left to check."
    if before_last:
        said += (
            f" The intervals allow for the worst in {before_last:,} of them, which were skipped, "
            "are new or are in dispute."
        )
    return [said] * bool(count)


def in_quotes(label: str) -> str:
    return f"“{shortened(label, 60)}”"
