"""How often intervals and tests are wrong after `seeds: {until: 0.5, most: 20}`."""

import numpy as np

from sweep.questions.run.seeds import seeds_to_add
from sweep.stats.intervals import Estimate
from sweep.stats.significance import p_value


def run_until(scores, until=0.5, most=20):
    seeds = 0
    while more := seeds_to_add(scores[:seeds], until, most):
        seeds += more
    return scores[:seeds]


def misses(spread, studies):
    """Give the shares of our intervals that miss, and of plain ones. `spread` is in points."""
    every = np.random.default_rng(0).normal(0.8, spread / 100, (studies, 20, 1))
    kept = [run_until(each)[:, 0] for each in every]
    found = [[Estimate.of(each, stopped) for each in kept] for stopped in (True, False)]
    return [np.mean([abs(x.mean - 0.8) > x.margin for x in own]) for own in found]


def false_leads(spread, studies):
    """Compare with a model of the same true score that has no spread, on a very large test set."""
    rng, found = np.random.default_rng(0), 0
    for _ in range(studies):
        gaps = rng.normal(0, spread / 100, (20, 1)) + rng.normal(0, 0.01, 200)
        found += p_value(gaps[: len(run_until(gaps.mean(1, keepdims=True)))], stopped=True) < 0.05
    return found / studies


if __name__ == "__main__":
    for spread in (0.1, 0.3, 0.5, 0.7, 1, 2):
        shares = (*misses(spread, 10_000), false_leads(spread, 1000))
        print(spread, *(f"{share:.1%}" for share in shares), flush=True)
