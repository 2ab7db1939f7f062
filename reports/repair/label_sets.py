"""The fourteen label sets with real noise, cut to the study's sizes."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd

USED_FOR_CHOICES = (
    *("trec-rules", "hausa-topics", "mr-llm", "weather-crowd"),
    *("banking-sources", "terms-sources"),
)
OTHERS = (
    *("agnews-rules", "chemprot-rules", "semeval-llm", "movies-crowd", "noisy-ag-news"),
    *("jira-types", "trec-sources", "weather-sources"),
)
NAMES = (*USED_FOR_CHOICES, *OTHERS)
NINE = (*USED_FOR_CHOICES[:4], *OTHERS[:5])  # those that the release e14b93d was measured on
WITH_SOURCES = tuple(name for name in NAMES if name.endswith("-sources"))
SKEWED = ("terms-sources", "jira-types")

_MOST_TRAINING_ROWS, _MOST_TEST_ROWS = 4000, 2000


@dataclass(frozen=True)
class LabelSet:
    """Rows with `text`, the true `label` and the given `noisy_label`, and any `by_SOURCE`."""

    train: pd.DataFrame
    test: pd.DataFrame


@cache
def label_set(name: str) -> LabelSet:
    """Read a set from $NOISESWEEP_DATA. One without a split gets a seeded one of 70 to 30."""
    rows = pd.read_parquet(Path(os.environ["NOISESWEEP_DATA"], f"{name}.parquet"))
    rows = rows.sample(frac=1, random_state=0).reset_index(drop=True)
    is_train = rows["split"] == "train" if "split" in rows else rows.index < 0.7 * len(rows)
    train, test = rows[is_train][:_MOST_TRAINING_ROWS], rows[~is_train][:_MOST_TEST_ROWS]
    return LabelSet(train.reset_index(drop=True), test.reset_index(drop=True))
