"""Would other rows move a score under `limit` by as much as its ± says?

Each corpus gives many samples of one size. The truth is the mean score over all of them. It needs
the corpora under `NOISESWEEP_DATA`.
"""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from sweep.stats.intervals import sampling_margin
from trainables.model import Training
from trainables.models import MODELS
from trainables.texts import Texts

SAMPLES, TEST_FILE = 60, 3000
CASES = (("noisy-ag-news", 400), ("noisy-ag-news", 1500), ("snips-asr", 400), ("imdb", 600))

for name, limit in CASES:
    rows = pd.read_parquet(Path(os.environ["NOISESWEEP_DATA"]) / f"{name}.parquet")
    rows = rows.assign(label=rows["label"].factorize()[0]).sample(frac=1, random_state=0)
    held_out, pool, trained = rows[:TEST_FILE], rows[TEST_FILE:], round(0.7 * limit)
    tests, scores = Texts.of(held_out["text"].tolist()), []
    for seed in range(SAMPLES):
        sample = pool.sample(limit, random_state=seed)
        train, test = sample[:trained], sample[trained:]
        texts, classes = Texts.of(train["text"].tolist()), rows["label"].nunique()
        model = MODELS["svm"]().fit(Training(texts, train["label"].to_numpy(), classes, seed=0))
        scored = ((Texts.of(test["text"].tolist()), test), (tests, held_out))
        scores.append([(model.scores(x).argmax(1) == own["label"]).mean() for x, own in scored])
    sizes = {"split": 1 / (1 / trained + 1 / (limit - trained)), "test file": trained}
    for (how, size), own in zip(sizes.items(), np.transpose(scores), strict=True):
        margins = np.array([sampling_margin(each, size) for each in own])
        print(
            f"{name}, {trained} training rows, {how}: ± {100 * margins.mean():.1f} shown, "
            f"± {196 * own.std(ddof=1):.1f} measured, "
            f"{np.mean(abs(own - own.mean()) <= margins):.0%} covered"
        )
