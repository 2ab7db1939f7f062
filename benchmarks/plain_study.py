"""The study as a competent user would script it: `python plain_study.py JOB.json`. Prints scores.

The job gives it our split, our filler and each seed's order of classes, so that scores compare.
"""

import json
import random
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import KFold
from sklearn.svm import LinearSVC

WORD = re.compile(r"\w+")


def historical(
    rows: pd.DataFrame, level: float, seed: int, job: dict
) -> tuple[list[str], list[str]]:
    rng, filler, noised = random.Random(seed), job["filler"].split(), []
    flipped, copied = (order[: round(level * len(order))] for order in job["classes"][str(seed)])
    classes = sorted(set(rows["label"]))
    for text, true in zip(rows["text"], rows["label"], strict=True):
        words, others = text.split(), [each for each in classes if each != true]
        count = int(level * len(words) + rng.random())
        if rng.random() < level:
            del words[len(words) - count :]
        if rng.random() < level:
            for run in range(3):
                at, start = rng.randint(0, len(words)), rng.randrange(len(filler))
                words[at:at] = [
                    filler[(start + n) % len(filler)] for n in range((count + run) // 3)
                ]
        text = " ".join(words)
        noised.append(
            (text, rng.choice(others) if true in flipped and rng.random() < level else true)
        )
        if true in copied and rng.random() < level:
            noised.append((text, rng.choice(others)))
    return [text for text, _ in noised], [label for _, label in noised]


def svm(
    texts: list[str], labels: list[str], tested: list[str], tol: float, c: dict | None = None
) -> list[list[str]]:
    """Give the predictions for each value of `c`. The values share their features."""
    vectorizer = TfidfVectorizer(token_pattern=WORD.pattern)
    x, x_test = vectorizer.fit_transform(texts), vectorizer.transform(tested)
    values = c["grid_search"] if c else [1]
    return [LinearSVC(C=value, tol=tol).fit(x, labels).predict(x_test) for value in values]


def fasttext(texts: list[str], labels: list[str], tested: list[str], epochs: int) -> list[str]:
    import fasttext

    lines = [
        f"__label__{y} {' '.join(WORD.findall(x.lower()))}\n"
        for x, y in zip(texts, labels, strict=True)
    ]
    random.shuffle(lines)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.writelines(lines)
        file.flush()
        model = fasttext.train_supervised(
            file.name, epoch=epochs, lr=1, dim=32, thread=1, verbose=0
        )
    predicted, _ = model.predict([" ".join(WORD.findall(text.lower())) for text in tested])
    return [each[0].removeprefix("__label__") for each in predicted]


def word_cnn(texts: list[str], labels: list[str], tested: list[str], epochs: int) -> list[str]:
    import torch
    from torch import nn

    torch.set_num_threads(1)
    train, test = ([WORD.findall(text.lower()) for text in some] for some in (texts, tested))
    found_in = Counter(word for words in train for word in set(words))
    ids = {word: n for n, (word, count) in enumerate(found_in.most_common(), 1) if count > 1}
    length = int(np.percentile(list(map(len, train)), 90))
    x, x_test = (
        torch.tensor(
            [([ids.get(word, 0) for word in words] + [0] * length)[:length] for words in some]
        )
        for some in (train, test)
    )
    classes, y = np.unique(labels, return_inverse=True)
    embedding = nn.Embedding(len(ids) + 1, 100, padding_idx=0, sparse=True)
    nn.init.uniform_(embedding.weight[1:], -0.05, 0.05)
    layers = nn.Sequential(
        *(nn.Conv1d(100, 100, 3), nn.AdaptiveMaxPool1d(1), nn.Flatten(), nn.ReLU()),
        *(nn.Dropout(0.5), nn.Linear(100, len(classes))),
    )
    optimizers = [
        torch.optim.SparseAdam([embedding.weight], 0.005),
        torch.optim.Adam(layers.parameters(), 0.005),
    ]
    batches = [batch for _ in range(epochs) for batch in torch.randperm(len(x)).split(32)]
    schedules = [torch.optim.lr_scheduler.LinearLR(each, 1, 0, len(batches)) for each in optimizers]
    for batch in batches:
        logits = layers(embedding(x[batch]).transpose(1, 2))
        nn.functional.cross_entropy(logits, torch.from_numpy(y)[batch]).backward()
        for optimizer, schedule in zip(optimizers, schedules, strict=True):
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
    with torch.no_grad():
        logits = [layers.eval()(embedding(some).transpose(1, 2)) for some in x_test.split(32)]
    return classes[torch.cat(logits).argmax(1).numpy()]


def cell(job: dict, model: dict, level: float, seed: int) -> list[dict]:
    train, test = pd.read_parquet(job["train"]), pd.read_parquet(job["test"])
    texts, labels = (np.array(each, object) for each in historical(train, level, seed, job))
    fit = {"svm": svm, "fasttext": fasttext, "word-cnn": word_cnn}[model["kind"]]
    options = {name: value for name, value in model.items() if name != "kind"}
    predicted = np.array(fit(texts, labels, list(test["text"]), **options))
    clean = np.mean(predicted == np.array(test["label"], object))
    folds = KFold(5, shuffle=True, random_state=seed).split(texts)
    right = sum(
        len(b) * np.mean(np.array(fit(texts[a], labels[a], texts[b], **options)) == labels[b])
        for a, b in folds
    )
    place = {"model": model["kind"], "level": level, "seed": seed}
    scores = {"clean": clean, "dirty-cv": right / len(texts)}
    return [place | {"evaluation": name, "accuracy": score} for name, score in scores.items()]


if __name__ == "__main__":
    job = json.loads(Path(sys.argv[1]).read_text())
    grid = [
        (m, level, s)
        for m in job["models"][::-1]
        for level in job["levels"][::-1]
        for s in job["seeds"]
    ]
    cells = Parallel(-1)(delayed(cell)(job, *place) for place in grid)
    print(json.dumps([row for rows in cells for row in rows]))
