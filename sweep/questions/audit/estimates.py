"""From out-of-fold predictions and a checked random sample to figures with intervals."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import combinations

import pandas as pd
from scipy.special import bdtr

from sweep.checking.estimates import on_sample, right
from sweep.questions.audit.record import Accuracy, Check, Comparison, Verdict
from sweep.stats.intervals import Interval, holm, share, wilson

Predictions = Mapping[str, pd.Series]  # by model, then by row


def accuracy(predicted: pd.Series, given: pd.Series, checked: pd.Series | None) -> Accuracy:
    """Score predictions against the given labels, and against the checked rows if any."""
    dirty = share(int((predicted == given).sum()), len(given))
    if checked is None:
        return Accuracy(dirty_accuracy=dirty)
    true = on_sample(right(predicted, checked), checked)
    verdict: Verdict = "cannot tell"
    if not true.low <= dirty.estimate <= true.high:
        verdict = "flatters" if dirty.estimate > true.high else "understates"
    return Accuracy(dirty_accuracy=dirty, true_accuracy=true, dirty_score=verdict)


def progress(checked: pd.Series, true: Interval) -> Check:
    """Count the checked rows, and how many more would halve the interval `true`."""

    def is_halved(total: int) -> bool:
        low, high = wilson(true.estimate * total, total)
        return high - low <= (true.high - true.low) / 2

    more = bisect_left(range(len(checked), 100 * len(checked)), True, key=is_halved)
    return Check(filled=checked.count(), skipped=checked.isna().sum(), more_to_halve=more)


def comparisons(predictions: Predictions, checked: pd.Series) -> tuple[Comparison, ...]:
    """Compare every pair of models on the checked rows. The best model's pairs come first."""
    ranked = sorted(predictions, key=lambda name: -right(predictions[name], checked).sum())
    pairs = [{name: predictions[name] for name in pair} for pair in combinations(ranked, 2)]
    return compare(pairs, checked)


def compare(pairs: Sequence[Predictions], checked: pd.Series) -> tuple[Comparison, ...]:
    """Test each pair by McNemar's exact test, with Holm's correction for the number of pairs."""
    counts = [_wins_and_losses(pair, checked) for pair in pairs]
    plain = holm([_mcnemar(wins, losses) for *_, wins, losses, _ in counts])
    worst = holm([_mcnemar(wins, losses + unknown) for *_, wins, losses, unknown in counts])
    return tuple(
        Comparison(
            better=better,
            worse=worse,
            wins=wins,
            losses=losses,
            p_value=p_value,
            p_value_at_worst=at_worst if at_worst > p_value else None,
        )
        for (better, worse, wins, losses, _), p_value, at_worst in zip(
            counts, plain, worst, strict=True
        )
    )


def _wins_and_losses(pair: Predictions, checked: pd.Series) -> tuple[str, str, int, int, int]:
    """Give the better name, the worse, wins, losses, and the skipped rows where they differ."""
    hits = {name: right(predicted, checked) for name, predicted in pair.items()}
    a, b = sorted(hits, key=lambda name: -hits[name].sum())
    skipped = checked.index[checked.isna()]
    unknown = (pair[a][skipped] != pair[b][skipped]).sum()
    return a, b, (hits[a] & ~hits[b]).sum(), (hits[b] & ~hits[a]).sum(), unknown


def _mcnemar(wins: int, losses: int) -> float:
    return min(1.0, 2 * float(bdtr(losses, wins + losses, 0.5))) if wins > losses else 1.0
