"""What the checked rows say about each class: of the given labels, and of a model."""

from collections import Counter
from dataclasses import replace

import pandas as pd
from scipy.special import betainc

from sweep.questions.audit.record import ClassFigures, LabelPair
from sweep.stats.intervals import holm, share


def label_pairs(given: pd.Series, checked: pd.Series) -> tuple[LabelPair, ...]:
    """Count the checked rows by their given and their true label, the commonest pair first."""
    truth = checked.dropna()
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
