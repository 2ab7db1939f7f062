"""An audit's statistics, from out-of-fold predictions and the checked random sample."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import pandas as pd
from scipy.special import bdtr, betainc

from sweep.checking.estimates import on_sample, right
from sweep.questions.audit.record import (
    Accuracy,
    Check,
    ClassFigures,
    Comparison,
    LabelPair,
    Verdict,
)
from sweep.stats.intervals import Interval, holm, share, wilson

Predictions = Mapping[str, pd.Series]  # by model, then by row


def accuracy(predicted: pd.Series, given: pd.Series, checked: pd.Series | None) -> Accuracy:
    """Score predictions against the given labels, and against the checked rows if any."""
    dirty = share(int(right(predicted, given).sum()), len(given))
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


def label_pairs(given: pd.Series, checked: pd.Series) -> tuple[LabelPair, ...]:
    """Count the checked rows by their given and their true label, the commonest pair first."""
    truth = checked[checked.index.isin(given.dropna().index)].dropna()
    counts = Counter(sorted(zip(given[truth.index], truth, strict=True)))
    return tuple(
        LabelPair(given=label, true=true, rows=rows) for (label, true), rows in counts.most_common()
    )


def class_figures(predicted: pd.Series, checked: pd.Series) -> tuple[ClassFigures, ...]:
    """Estimate a model's true precision and recall for each class that the sample shows.

    The lowest recall comes first. A skipped row could be of any class, and widens each interval.
    """
    truth = checked.dropna()
    guesses, skipped = predicted[truth.index], predicted[checked.index[checked.isna()]]
    sizes, guessed, unknown = Counter(truth), Counter(guesses.dropna()), Counter(skipped.dropna())
    hits = Counter(truth[truth == guesses])
    names = sorted(sizes | guessed, key=lambda x: (hits[x] / sizes[x] if sizes[x] else 2, x))
    p_values = holm([_p_of_low_recall(hits[x], sizes[x], hits.total(), len(truth)) for x in names])
    found = []
    for name, p_value in zip(names, p_values, strict=True):
        precision = recall = None
        if guessed[name]:
            precision = share(hits[name], guessed[name], unknown[name])
        if sizes[name]:
            lowest = share(hits[name], sizes[name], len(skipped) - unknown[name]).low
            recall = replace(share(hits[name], sizes[name], unknown[name]), low=lowest)
        found.append(
            ClassFigures(
                label=name,
                rows=sizes[name],
                found=hits[name],
                predicted=guessed[name],
                precision=precision,
                recall=recall,
                p_value=p_value,
            )
        )
    return tuple(found)


def _p_of_low_recall(hits: int, rows: int, all_hits: int, all_rows: int) -> float:
    """The chance of so few hits, if the class's rows were as easy as the sample's are overall.

    The overall share includes the class itself, which makes this larger than Fisher's exact p.
    """
    return float(betainc(rows - hits, hits + 1, 1 - all_hits / all_rows)) if hits < rows else 1.0
