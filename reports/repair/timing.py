"""Time `repair` on a quiet machine: `python timing.py OUT [beside-audit | growth]`.

Each command starts from an empty folder, with 200 checked rows.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

from sweep.checking.handing_in import gather_answers
from sweep.checking.labelled_file import LabelledFile
from sweep.checking.request import Round
from sweep.store.folder import Folder
from sweep.study.loading import load_table

COMMAND = ["-m", "sweep"]
# With no Ray, one process holds all the time and memory.
IN_ONE_PROCESS = [
    "-c",
    "import sweep.engine.choice as choice; choice.reason_for_ray = lambda *_, **__: None; "
    "from sweep.cli.app import main; main()",
]
BESIDE_AUDIT = ["audit", "repair", "audit --model ngram-svm", "repair --model ngram-svm"]


def read(name: str) -> pd.DataFrame:
    return pd.read_parquet(Path(os.environ["NOISESWEEP_DATA"], f"{name}.parquet"))


def news(rows: int) -> pd.DataFrame:
    """Each text joins the halves of two rows of one class, so that texts differ."""
    first = read("noisy-ag-news").sample(rows, replace=True, random_state=0, ignore_index=True)
    second = first.groupby("label")["text"].transform(np.random.default_rng(0).permutation)
    pairs = zip(first["text"].str.split(), second.str.split(), strict=True)
    return first.assign(text=[" ".join(a[:20] + b[-20:]) for a, b in pairs])


def reviews(rows: int) -> pd.DataFrame:
    """Short Korean reviews. Three labels in ten are swapped for that of a random row."""
    some = read("naver-movies").sample(rows, random_state=0, ignore_index=True)
    random, truth = np.random.default_rng(0), some["label"]
    return some.assign(noisy_label=truth.mask(random.random(rows) < 0.3, random.permutation(truth)))


PARTS = {
    "beside-audit": (COMMAND, BESIDE_AUDIT, (2_000, 20_000), news),
    "growth": (IN_ONE_PROCESS, ["repair"], (20_000, 200_000), reviews),
}


def write_data(rows: pd.DataFrame, out: Path) -> None:
    rows[["text"]].assign(label=rows["noisy_label"]).to_parquet(out / "data.parquet")
    data = LabelledFile.read(load_table(out / "data.parquet"))
    sample = gather_answers(data, Round(), Folder(out / "empty"), []).drawn
    checked = pd.DataFrame({"row": sample, "true_label": rows["label"][sample]})
    checked.to_csv(out / "checked.csv", index=False)


def timed(command: list[str], out: Path) -> tuple[float, float, float]:
    """Give the wall time, the CPU time, and the peak memory of the largest process in MB."""
    shutil.rmtree(out / "folder", ignore_errors=True)
    files = [out / "data.parquet", "--checked", out / "checked.csv", "--out", out / "folder"]
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, *command, *files], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert not status
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


if __name__ == "__main__":
    out = Path(sys.argv[1])
    out.mkdir(parents=True, exist_ok=True)
    print("| Rows | Command | Seconds | CPU seconds | Peak MB |\n|--:|---|--:|--:|--:|")
    for start, commands, sizes, made in map(PARTS.get, sys.argv[2:] or PARTS):
        for rows in sizes:
            write_data(made(rows), out)
            for command in commands:
                figures = " | ".join(f"{x:.1f}" for x in timed([*start, *command.split()], out))
                print(f"| {rows:,} | `{command}` | {figures} |", flush=True)
