"""How often the sentences on tuning and on F1 are false, where the truth is known.

Run `python reports/claims/tuning.py`. Each should be false in 5% of the studies or fewer.
"""

from collections import Counter
from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from sweep.stats.best import cost_of_choosing, may_be_best
from sweep.stats.intervals import CHANCE, holm, sampling_margin
from sweep.stats.metrics import Metric
from sweep.stats.significance import p_value

Array = np.ndarray
Random = np.random.Generator

SKEWED = np.array([0.6, 0.18, 0.18, 0.02, 0.02])  # the shares of five classes


def trained(rng: Random, accuracies: Array, seeds: int, rows: int) -> tuple[Array, Array]:
    """Give which rows are right, by level, setting and seed, and each such model's true accuracy.

    Some rows are hard for all models, some for one setting, and each seed has its luck.
    """
    shape = (*np.shape(accuracies), seeds)
    skill = ndtri(accuracies)[..., None] + rng.normal(0, 0.02, shape)
    hard = 0.9 * rng.normal(size=rows) + 0.3 * rng.normal(size=(shape[1], 1, rows))
    hard = hard + 0.1**0.5 * rng.normal(size=(*shape, rows))
    return 1.0 * (hard < skill[..., None]), ndtr(skill)


def claims_a_move(rng: Random, accuracies: Array, seeds: int = 3, rows: int = 500) -> bool:
    right, _ = trained(rng, accuracies, seeds, rows)
    best = [set(may_be_best(level, len(right))) for level in right]
    return any(not one & other for one, other in combinations(best, 2))


def names_no_true_best(rng: Random, accuracies: Array, seeds: int = 3, rows: int = 500) -> bool:
    right, _ = trained(rng, accuracies, seeds, rows)
    every = zip(right, np.argmax(accuracies, axis=1), strict=True)
    return any(best not in may_be_best(level, len(right)) for level, best in every)


def misses_the_cost(rng: Random, accuracies: Array, seeds: int = 3, rows: int = 500) -> bool:
    for right, true in zip(*trained(rng, accuracies, seeds, rows), strict=True):
        chosen = (true + rng.normal(0, 0.02, true.shape)).argmax(0)  # as cross-validation would
        cost = max(true.mean(1).max() - true[chosen, range(seeds)].mean(), 0)
        low, high = cost_of_choosing(right, chosen, len(accuracies))
        if not low - 1e-9 <= cost <= high + 1e-9:
            return True
    return False


def claims_a_best_remedy(
    rng: Random, remedies: int = 5, levels: int = 3, seeds: int = 3, rows: int = 500
) -> bool:
    right, _ = trained(rng, np.full((levels, remedies + 1), 0.8), seeds, rows)
    gains = [own - level[0] for level in right for own in level[1:]]
    proven = zip(gains, holm([p_value(each) for each in gains]), strict=True)
    return any(gain.mean() > 0 and p < CHANCE for gain, p in proven)


def predictions(rng: Random, labels: Array, recalls: list[float]) -> Array:
    """A wrong prediction is the commonest class, or the next one for a row of that class."""
    wrong = np.where(labels == 0, rng.integers(1, 3, len(labels)), 0)
    return np.where(rng.random(len(labels)) < np.array(recalls)[labels], labels, wrong)


def claims_a_lead_in_macro_f1(rng: Random, rows: int = 500, are_alike: bool = False) -> bool:
    """Two models have one macro-F1. Unless alike, each is far better on two of the classes."""
    labels = rng.choice(len(SKEWED), rows, p=SKEWED)
    recalls = ([0.9, 0.8, 0.5, 0.9, 0.1], [0.9, 0.5, 0.8, 0.1, 0.9])
    recalls = (recalls[0], recalls[not are_alike])
    one, other = (Metric("macro_f1").by_row(labels, predictions(rng, labels, x)) for x in recalls)
    return p_value((one - other)[None]) < CHANCE


def misses_the_macro_f1(rng: Random, rows: int = 500) -> bool:
    metric, recalls = Metric("macro_f1"), [0.9, 0.7, 0.7, 0.5, 0.5]
    counts = np.diag(SKEWED * recalls)
    counts[1:, 0], counts[0, 1:3] = SKEWED[1:] - counts.diagonal()[1:], 0.05 * SKEWED[0]
    true = np.mean(2 * counts.diagonal() / (counts.sum(0) + counts.sum(1)))
    labels = rng.choice(len(SKEWED), rows, p=SKEWED)
    score = metric.by_row(labels, predictions(rng, labels, recalls)).mean()
    return abs(score - true) > sampling_margin(score, rows * metric.efficiency(Counter(labels)))


def share(claim: Callable[..., bool], studies: int, *arguments: Any, **options: Any) -> float:
    rng = np.random.default_rng(0)
    return np.mean([claim(rng, *arguments, **options) for _ in range(studies)])


ALIKE = np.repeat([[0.85], [0.8], [0.7]], 4, axis=1)  # three levels, and four equal settings
CLOSE = ALIKE + np.array([0, 0.002, 0, -0.01])
MOVING = ALIKE + np.array([[-0.08, -0.06, -0.04, 0], [0, 0, 0, 0], [0, -0.04, -0.08, -0.12]])

if __name__ == "__main__":
    for title, *case in [
        ("A move, where all values are equal", claims_a_move, ALIKE),
        ("A move, where one value is barely best", claims_a_move, CLOSE),
        ("A move, likewise, on one seed", claims_a_move, CLOSE, 1),
        ("The true best is left out", names_no_true_best, CLOSE),
        ("The cost of tuning is missed, among close values", misses_the_cost, CLOSE),
        ("The cost of tuning is missed, where the best moves", misses_the_cost, MOVING),
        ("A remedy helps, where none does", claims_a_best_remedy),
        ("A lead in macro-F1, where there is none, 150 rows", claims_a_lead_in_macro_f1, 150),
        ("A lead in macro-F1, where there is none, 2,000 rows", claims_a_lead_in_macro_f1, 2000),
        ("A lead in macro-F1, between models that are alike", claims_a_lead_in_macro_f1, 500, True),
        ("A macro-F1 is beyond its sampling error", misses_the_macro_f1),
        ("For comparison, a true move is found", claims_a_move, MOVING),
    ]:
        print(f"{share(case[0], 500, *case[1:]):6.1%}  {title}", flush=True)
