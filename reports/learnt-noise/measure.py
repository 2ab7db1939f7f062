"""Measure `learnt` against real noise: `python reports/learnt-noise/measure.py`.

It reads snips-asr, bln600-ocr and bea-typos from NOISESWEEP_DATA, writes accuracy.csv, training.csv
and rates.csv, and prints the tables of README.md. It takes a few minutes on one core.
"""

import os
import time
import timeit
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from rapidfuzz.distance import Levenshtein
from scipy.optimize import brentq

import noise
from noise.kinds import KINDS
from noise.steps import as_documents, run_steps
from trainables.model import Training
from trainables.models import MODELS
from trainables.texts import Texts

HERE = Path(__file__).parent
PAIRS, DRAWS = 1000, range(5)  # each draw has its own pairs and its own seed
PREDICTED = ("svm", "ngram-svm", "fasttext", "word-cnn")
TRAINED = ("svm", "ngram-svm", "fasttext")

Row = dict[str, object]
Noise = Callable[[Sequence[str], int], list[str]]  # of texts and a draw


def read(name: str) -> pd.DataFrame:
    return pd.read_parquet(Path(os.environ["NOISESWEEP_DATA"], f"{name}.parquet"))


def split(name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The training rows without any text of the test rows, and the test rows."""
    train, test = (read(name).query(f"split == {side!r}") for side in ("train", "test"))
    return train[~train["text"].isin(test["text"])], test


def error_rates(right: Sequence[str], noisy: Sequence[str]) -> dict[str, float]:
    def rate(units: Callable[[str], Sequence[str]]) -> float:
        old, new = list(map(units, right)), map(units, noisy)
        return sum(map(Levenshtein.distance, old, new)) / sum(map(len, old))

    return {"cer": rate(str), "wer": rate(str.split)}


def learnt_from(rows: pd.DataFrame) -> Noise:
    def noised(texts: Sequence[str], draw: int) -> list[str]:
        pairs = rows.sample(PAIRS, random_state=draw)
        return noise.corrupt(texts, "learnt", level=1, seed=draw, pairs=pairs)

    return noised


def matched(kind: str, rate: str, real: pd.DataFrame) -> Noise:
    """The kind at the level where its character or word error rate is that of the real rows."""
    wanted = error_rates(real["text"], real["noisy_text"])[rate]

    def excess(level: float) -> float:
        noised = noise.corrupt(real["text"], kind, level=level)
        return error_rates(real["text"], noised)[rate] - wanted

    level = brentq(excess, 0, 1, xtol=1e-4)
    return lambda texts, draw: noise.corrupt(texts, kind, level=level, seed=draw)


def scorer(
    kind: str, texts: Sequence[str], train: pd.DataFrame, test: pd.DataFrame
) -> Callable[[Sequence[str]], float]:
    """Train a model on these texts of the training rows, to score versions of the test rows."""
    classes, labels = np.unique(train["label"], return_inverse=True)
    fitted = MODELS[kind]().fit(Training(Texts.of(list(texts)), labels, len(classes)))
    return lambda x: (classes[fitted.scores(Texts.of(list(x))).argmax(1)] == test["label"]).mean()


def predicted(train: pd.DataFrame, test: pd.DataFrame, noises: dict[str, Noise]) -> Iterator[Row]:
    versions = {("clean", 0): test["text"], ("real", 0): test["noisy_text"]}
    versions |= {(x, draw): noises[x](test["text"], draw) for x in noises for draw in DRAWS}
    for model in PREDICTED:
        accuracy = scorer(model, train["text"], train, test)
        for (name, draw), texts in versions.items():
            yield {"model": model, "noise": name, "draw": draw, "accuracy": accuracy(texts)}


def trained(train: pd.DataFrame, test: pd.DataFrame, noises: dict[str, Noise]) -> Iterator[Row]:
    versions = {("clean", 0): train["text"], ("real", 0): train["noisy_text"]}
    versions |= {("learnt", draw): noises["learnt"](train["text"], draw) for draw in DRAWS}
    versions |= {(x, 0): noises[x](train["text"], 0) for x in noises if x.startswith("typos")}
    for model in TRAINED:
        for (name, draw), texts in versions.items():
            accuracy = scorer(model, texts, train, test)(test["noisy_text"])
            yield {"model": model, "noise": name, "draw": draw, "accuracy": accuracy}


def rates() -> Iterator[Row]:
    """bea-typos has only 1,000 pairs and no split, so each draw halves it."""
    for name in ("snips-asr", "bln600-ocr", "bea-typos"):
        for draw in DRAWS:
            if name == "bea-typos":
                every = read(name).drop_duplicates("text")
                pairs = every.sample(frac=0.5, random_state=draw)
                test = every.drop(pairs.index)
            else:
                train, test = split(name)
                pairs = train.sample(PAIRS, random_state=draw)
            noised = noise.corrupt(test["text"], "learnt", level=1, seed=draw, pairs=pairs)
            real, ours = (error_rates(test["text"], x) for x in (test["noisy_text"], noised))
            for rate in real:
                place = {"data": name, "rate": rate, "draw": draw}
                yield place | {"real": real[rate], "learnt": ours[rate]}


def cases() -> Iterator[str]:
    """The word error rate of the same test texts in three cases, counted without regard to case."""
    bea = read("bea-typos").drop_duplicates("text")
    train, test = split("snips-asr")
    sets = {
        "snips-asr": (train.sample(PAIRS, random_state=0), test),
        "bea-typos": (bea[::2], bea[1::2]),
    }
    for name, (pairs, test) in sets.items():
        for case in (str.lower, str.title, str.upper):
            noised = noise.corrupt(map(case, test["text"]), "learnt", level=1, pairs=pairs)
            rate = error_rates(test["text"].str.lower(), [text.lower() for text in noised])["wer"]
            yield f"{name} in {case.__name__} case: {rate:.1%} of the words are wrong"


def speeds() -> Iterator[str]:
    """The least processor time of 9 runs, on Arrow, with the channel already learnt."""
    for name in ("snips-asr", "bln600-ocr"):
        train, test = split(name)
        table = as_documents(pa.table({"text": list(test["text"]) * 30}))
        run = partial(run_steps, table, seed=0, context=noise.prepare(table))
        learnt = KINDS["learnt"](train.sample(PAIRS, random_state=0)).steps(1)
        seconds = []
        for steps in (KINDS["typos"]().steps(0.1), learnt):
            seconds.append(min(timeit.repeat(partial(run, steps), "", time.process_time, 9, 1)))
        yield f"{name}: learnt has {seconds[0] / seconds[1]:.2f} of the speed of typos at 0.1"


def kept(name: str, rows: Iterator[Row]) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    table.round(5).to_csv(HERE / f"{name}.csv", index=False)
    return table


def summary(percents: pd.Series) -> str:
    spread = f" ({percents.min():.1f} to {percents.max():.1f})" * (len(percents) > 1)
    return f"{percents.mean():.1f}{spread}"


if __name__ == "__main__":
    train, test = split("snips-asr")
    noises = {"learnt": learnt_from(train)} | {
        f"{kind} at the real {rate.upper()}": matched(kind, rate, test)
        for kind in ("typos", "ocr")
        for rate in ("cer", "wer")
    }
    for name, measure in (("accuracy", predicted), ("training", trained)):
        table = kept(name, measure(train, test, noises))
        by_cell = (100 * table["accuracy"]).groupby([table["noise"], table["model"]], sort=False)
        print(name, by_cell.agg(summary).unstack(sort=False).to_string(), sep="\n", end="\n\n")
    table = kept("rates", rates())
    table[["real", "learnt"]] *= 100
    table["difference, %"] = 100 * (table["learnt"] / table["real"] - 1)
    by_rate = table.drop(columns="draw").groupby(["data", "rate"], sort=False)
    print(by_rate.agg(summary).to_string(), *cases(), *speeds(), sep="\n")
