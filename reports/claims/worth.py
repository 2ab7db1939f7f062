"""How often the interval of what dirty rows are worth misses the truth. It may in 5% of studies."""

import numpy as np

from reports.claims.world import simulated
from sweep.stats.worth import clean_rows_worth

CURVES = {
    "power law": lambda n: 0.92 - 2.5 * n**-0.4,
    "saturating": lambda n: 0.9 - 60 / n,
    "S-shaped": lambda n: 0.25 + 0.65 / (1 + (1500 / n) ** 1.5),
    "flat": lambda n: 0.8,
    "rises, then falls": lambda n: 0.8 - 0.03 * np.log(n / 1500) ** 2,
}
DOUBLING, FEW = (250, 500, 1000, 2000, 4000), (250, 4000)
CASES = [  # a clean curve, its sizes, the dirty rows' true worth, and the study's size
    ("power law", DOUBLING, 700, {}),
    ("power law", DOUBLING, 700, {"seeds": 2}),
    ("power law", DOUBLING, 700, {"documents": 150}),
    ("power law", DOUBLING, 500, {"documents": 10_000}),
    ("power law", DOUBLING, 500, {"documents": 10_000, "seeds": 2, "by_seed": 0.02}),
    ("power law", DOUBLING, 250, {}),
    ("power law", DOUBLING, 4000, {}),
    ("power law", DOUBLING, 200, {}),
    ("saturating", FEW, 700, {"documents": 10_000, "by_seed": 0.01}),
    ("S-shaped", (250, 1000, 4000), 500, {"documents": 10_000, "by_seed": 0.01}),
    ("flat", DOUBLING, 700, {}),
    ("rises, then falls", DOUBLING, 700, {}),
]


def misses(curve, sizes, worth, options, studies):
    rng, score, missed = np.random.default_rng(0), CURVES[curve], 0
    for _ in range(studies):
        [fits] = simulated(rng, [[score(n) for n in (worth, *sizes)]], **options)
        found = clean_rows_worth(fits[0], fits[1:], sizes)
        missed += not found.low <= worth <= found.high
    return missed / studies


if __name__ == "__main__":
    for case in CASES:
        print(*case, f"{misses(*case, studies=1000):.1%}", flush=True)
