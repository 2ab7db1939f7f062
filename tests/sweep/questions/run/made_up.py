"""Results with known answers, made without training anything."""

import numpy as np
import pandas as pd

from sweep.questions.run.curves import DatasetResults
from sweep.questions.run.result import findings_on, outline_of
from sweep.store.records import Corpus, Part

BASELINE = 0.3


def made_up(scores, documents=1000, true=True, columns=None, **corpus):
    """From {(model, noise, level, evaluation): an accuracy for each seed, or None if it failed}.

    An evaluation like ("noisy", 0.1) has a test level. A model is right on the first documents.
    `columns` maps a column's name to a function of the table.
    """
    rows, accuracies = [], {}
    for (model, noise, level, evaluation), values in scores.items():
        name, test_level = evaluation if isinstance(evaluation, tuple) else (evaluation, np.nan)
        # As in the store, noise at level 0 is no noise, and has the same key whatever its kind.
        scored_on = "clean" if test_level == 0 else (noise, name) if test_level > 0 else name
        for seed, value in enumerate(values):
            key = str(
                (
                    model,
                    level and noise,
                    float(level),
                    seed,
                    scored_on,
                    test_level > 0 and test_level,
                )
            )
            value = accuracies.setdefault(key, value)
            row = {"model": model, "noise": noise, "level": float(level), "seed": seed}
            row |= {"evaluation": name, "test_level": float(test_level), "score": value}
            if value is None:
                rows.append(row | {"status": "failed", "message": "out of memory"})
            else:
                rows.append(
                    row
                    | {
                        "status": "done",
                        "score_keys": key,
                        "baseline": BASELINE,
                        "guessed_class": "spam",
                    }
                )
    names = [*rows[0], "message", "score_keys", "baseline", "guessed_class"]
    table = pd.DataFrame(rows, columns=list(dict.fromkeys(names))).astype({"score": float})
    part = Part(key="", documents=documents, megabytes=1)
    return DatasetResults(
        all_rows=table.assign(dataset="d", seconds=1.0, accuracy=table["score"], **columns or {}),
        corpus=Corpus(train=part, test=part, filler=None, classes=(), next_id=0, split="file", notes=(), **corpus),
        has_true_labels=true,
        score_by_text=lambda key: 1.0 * (np.arange(documents) < round(accuracies[key] * documents)),
        copies=np.arange(documents),
    )  # fmt: skip


def curves(by_curve, seeds=2, levels=(0, 0.1, 0.5)):
    """From {(model, noise, evaluation): an accuracy at each level}. Each seed adds 0.001."""
    return {
        (model, noise, level, evaluation): [value + seed / 1000 for seed in range(seeds)]
        for (model, noise, evaluation), values in by_curve.items()
        for level, value in zip(levels, values, strict=False)
    }


def sentences(data):
    return [said for finding in findings_on(data) if (said := finding.sentence())]


def outline(data):
    return outline_of(findings_on(data))
