"""From out-of-fold predictions and a checked random sample to figures with intervals.

Intervals are Wilson's. Prediction-powered ones are little narrower, and miss the truth far too
often when few labels are wrong.
"""

from bisect import bisect_left
from collections.abc import Mapping
from itertools import combinations

import pandas as pd
from scipy.special import bdtr

from sweep.analysis.statistics import holm, wilson
from sweep.store.audits import Accuracy, Check, Comparison, Interval, Verdict

Predictions = Mapping[str, pd.Series]  # by model, then by row


def share(hits: int, filled: int, skipped: int = 0) -> Interval:
    """People skip the hard rows, so the ends take all skipped ones for misses, or for hits."""
    total = filled + skipped
    low, high = wilson(hits, total)[0], wilson(hits + skipped, total)[1]
    return Interval(estimate=hits / filled, low=low, high=high)


def accuracy(predicted: pd.Series, given: pd.Series, checked: pd.Series | None) -> Accuracy:
    dirty = share(int((predicted == given).sum()), len(given))
    if checked is None:
        return Accuracy(dirty_accuracy=dirty)
    true = _on_sample(_right(predicted, checked), checked)
    verdict: Verdict = "cannot tell"
    if not true.low <= dirty.estimate <= true.high:
        verdict = "flatters" if dirty.estimate > true.high else "understates"
    return Accuracy(dirty_accuracy=dirty, true_accuracy=true, dirty_score=verdict)


def error_rate(given: pd.Series, checked: pd.Series) -> Interval:
    return _on_sample(~_right(given, checked), checked)


def progress(checked: pd.Series, true: Interval) -> Check:
    def is_halved(total: int) -> bool:
        low, high = wilson(true.estimate * total, total)
        return high - low <= (true.high - true.low) / 2

    more = bisect_left(range(len(checked), 100 * len(checked)), True, key=is_halved)
    return Check(filled=checked.count(), skipped=checked.isna().sum(), more_to_halve=more)


def comparisons(predictions: Predictions, checked: pd.Series) -> tuple[Comparison, ...]:
    """Of each pair, the best model's first."""
    right = {name: _right(predicted, checked) for name, predicted in predictions.items()}
    pairs = list(combinations(sorted(right, key=lambda name: -right[name].sum()), 2))
    counts = [((right[a] & ~right[b]).sum(), (right[b] & ~right[a]).sum()) for a, b in pairs]
    p_values = holm([min(1, 2 * bdtr(lost, won + lost, 0.5)) if won else 1 for won, lost in counts])
    return tuple(
        Comparison(better=better, worse=worse, wins=wins, losses=losses, p_value=p_value)
        for (better, worse), (wins, losses), p_value in zip(pairs, counts, p_values, strict=True)
    )


def _right(labels: pd.Series, checked: pd.Series) -> pd.Series:
    truth = checked.dropna()
    return labels[truth.index] == truth


def _on_sample(hits: pd.Series, checked: pd.Series) -> Interval:
    return share(int(hits.sum()), len(hits), len(checked) - len(hits))
