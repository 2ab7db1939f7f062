"""Figures from the checked random sample, which holds true labels by row.

A row that a person skipped has a missing label. Intervals are Wilson's. Prediction-powered ones are
little narrower, and miss the truth far too often when few labels are wrong.
"""

import pandas as pd

from sweep.stats.intervals import Interval, share
from sweep.wording import shortened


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


def shown(interval: Interval | None) -> str:
    """Write a share with its interval, as in "45.5% (38.7% to 52.4%)"."""
    if not interval:
        return "–"
    return f"{interval.estimate:.1%} ({interval.low:.1%} to {interval.high:.1%})"


def in_quotes(label: str) -> str:
    return f"“{shortened(label, 60)}”"
