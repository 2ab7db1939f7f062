"""How often a study wrongly calls one model more robust, and how good its advice on seeds is."""

import numpy as np
import pandas as pd

from reports.claims.world import simulated
from sweep.questions.run.findings.robustness import Robustness
from sweep.stats.significance import compare_all

CASES = {  # each model's true accuracy without noise and with it
    "two equal models": [(0.85, 0.75)] * 2,
    "six equal models": [(0.85, 0.75)] * 6,
    "equal losses, from unequal scores": [(0.9, 0.8), (0.8, 0.7), (0.7, 0.6)],
    "a smaller loss, to the same score": [(0.9, 0.7), (0.75, 0.7)],
    "nothing to lose": [(0.9, 0.7), (0.25, 0.25)],
    "one is more robust, by 5 points": [(0.85, 0.8), (0.85, 0.75), (0.85, 0.75)],
}


def all_pairs(by_model):
    """Compare tables of seeds and texts, with the highest mean first."""
    means = {x: by_model[x].mean() for x in np.argsort(-by_model.mean((1, 2))).astype(object)}
    return compare_all(means, {x: dict(enumerate(by_model[x])) for x in means})


def claims(models, studies, **options):
    """Give the shares of studies with a false claim and with a true one, and of missed gaps."""
    rng, counts, truth = np.random.default_rng(0), [], np.array(models)
    for _ in range(studies):
        fits = simulated(rng, truth, **options)
        told = pd.DataFrame(fits.mean((2, 3)), columns=["start", "end"])
        on_score, on_drop = all_pairs(fits[:, 1]), all_pairs(fits[:, 1] - fits[:, 0])
        found = Robustness("clean", "flip", 0.2, on_score, on_drop, told, baseline=0.25)
        gaps = {(x.first, x.other): truth[x.first] - truth[x.other] for x in on_drop}
        said = [gaps[x.first, x.other] for x in found.more_robust]
        is_true = [end > max(start, 0) + 1e-9 for start, end in said]
        missed = [
            not x.gap.low <= np.diff(gaps[x.first, x.other])[0] <= x.gap.high for x in on_drop
        ]
        counts.append((not all(is_true), any(is_true), np.mean(missed)))
    return np.mean(counts, axis=0)


def advice(gap, documents, by_seed, studies):
    """Follow the advice of each undecided study, and give the shares that then show the gap.

    The first is of those told to add seeds. The second is of those told that no number of seeds
    would do, after 200 seeds.
    """
    rng, shown = np.random.default_rng(0), ([], [])

    def compared(gaps):
        sides = {"a": dict(enumerate(gaps)), "b": dict.fromkeys(range(len(gaps)), 0)}
        return compare_all({"a": gaps.mean(), "b": 0}, sides)[0]

    for _ in range(studies):
        lasting = rng.normal(gap, 0.15, documents)

        def run(seeds, lasting=lasting):
            luck = rng.normal(0, by_seed, (seeds, 1))
            return lasting + luck + rng.normal(0, 0.2, (seeds, documents))

        need = compared(first := run(3)).need
        if need and (need.seeds or not need.may_grow):
            later = np.vstack([first, run(need.seeds or 200)])
            shown[need.seeds is None].append(compared(later).is_significant)
    return [(len(each), int(sum(each))) for each in shown]


if __name__ == "__main__":
    for name, models in CASES.items():
        print(name, *(f"{x:.1%}" for x in claims(models, studies=1000)), flush=True)
    for case in ((0.02, 2000, 0.015), (0.01, 300, 0.002), (0.017, 300, 0.002), (0, 1000, 0.005)):
        print(case, advice(*case, studies=400), flush=True)
