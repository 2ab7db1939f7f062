"""A whole study beside a plain script, each from its command's start to its exit, on all cores."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

from benchmarks.corpora import path_of
from benchmarks.timing import line
from noise.context import stock_texts
from noise.draws import Draws
from sweep.store.folder import Folder
from trainables.svm_solver import TOLERANCE

LEVELS = [0, 0.25, 0.5, 0.75, 1]
SVM, FASTTEXT, CNN = (
    {"kind": "svm"},
    {"kind": "fasttext", "epochs": 15},
    {"kind": "word-cnn", "epochs": 2},
)
FIVE = {"grid_search": [0.01, 0.03, 0.1, 0.3, 1]}
STUDIES = {
    "svm": {"models": [SVM], "seeds": [0, 1, 2], "levels": LEVELS},
    "five-c": {"models": [SVM | {"c": FIVE}], "seeds": [0, 1, 2], "levels": LEVELS},
    "three": {"models": [SVM, FASTTEXT, CNN], "seeds": [0], "levels": LEVELS},
}


def command(*arguments: object) -> tuple[float, str]:
    started = time.perf_counter()
    run = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)
    if run.returncode:
        raise SystemExit(run.stderr)
    return time.perf_counter() - started, run.stdout


def job_for_the_script(study: dict, folder: Folder) -> Path:
    [corpus] = folder.plans()[0].corpora.values()
    job = study | {"filler": " ".join(stock_texts()), "classes": {}}
    for name, part in (("train", corpus.train), ("test", corpus.test)):
        job[name] = str(folder.path / f"{name}.parquet")
        pq.write_table(folder.store.documents(part.key), job[name])
    for seed in study["seeds"]:
        draws = (Draws(seed, kind).branch("classes") for kind in ("flip-classes", "duplicates"))
        orders = (each.ranks(len(corpus.classes)).argsort() for each in draws)
        job["classes"][seed] = [[corpus.classes[n] for n in order] for order in orders]
    (path := folder.path / "job.json").write_text(json.dumps(job))
    return path


def busy(folder: Folder) -> float:
    """The share of the cores' time that went into fits, from the first one's start on."""
    scores = [folder.store.scores[key] for key in folder.store.scores.keys()]  # noqa: SIM118
    span = max(each.finished for each in scores) - min(x.finished - x.seconds for x in scores)
    return sum(each.seconds for each in scores) / span / len(os.sched_getaffinity(0))


def compare(name: str, scratch: Path) -> Iterator[str]:
    study, file = STUDIES[name], scratch / "study.yaml"
    file.write_text(
        json.dumps(study | {"datasets": [str(path_of("20news"))], "noise": ["historical"]})
    )
    once = ["--set", "datasets.0.limit=200", "--set", "levels=[0.5]", "--set", "seeds=[0]"]
    command("-m", "sweep", "run", file, "--out", scratch / "compiles", *once)
    ours, _ = command("-m", "sweep", "run", file, "--out", scratch / "out")
    folder = Folder(scratch / "out")
    yield f"{name}: {ours:.0f} s. Cores busy from the first trial to the last: {busy(folder):.1%}"
    # scikit-learn's own tolerance is tighter, takes four times as long, and scores the same.
    models = [x | {"tol": TOLERANCE} if x["kind"] == "svm" else x for x in study["models"]]
    yield from beside_the_script(f"The study {name}", study | {"models": models}, folder, ours)


def beside_the_script(title: str, study: dict, folder: Folder, ours: float) -> Iterator[str]:
    script = Path(__file__).with_name("plain_study.py")
    theirs, printed = command(script, job_for_the_script(study, folder))
    tables = pd.read_csv(folder.results), pd.DataFrame(json.loads(printed))
    own, other = (
        each.groupby(["model", "evaluation", "level"])["accuracy"].mean() for each in tables
    )
    gaps = 100 * (own - other)
    curves = gaps.groupby(["model", "evaluation"]).mean()
    yield "Our accuracy less the script's, in points:"
    yield str(gaps.unstack().assign(mean=curves).round(1))
    yield line(title, ours, "the script", theirs, bool((curves.abs() < 1).all()))


if __name__ == "__main__":
    for name in sys.argv[1:] or STUDIES:
        with tempfile.TemporaryDirectory() as scratch:
            for found in compare(name, Path(scratch)):
                print(found, flush=True)
