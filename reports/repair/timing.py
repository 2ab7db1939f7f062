"""Time `repair` on a quiet machine: `python timing.py OUT [beside-audit | growth]`.

Each command starts from an empty folder, with the same 200 checked rows. A text joins the start of
one `noisy-ag-news` row to the end of another of its class, so that texts differ at any size.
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
PARTS = {
    "beside-audit": (COMMAND, BESIDE_AUDIT, (2_000, 20_000), 40),
    "growth": (IN_ONE_PROCESS, ["repair"], (20_000, 200_000), 10),
}


def write_data(rows: int, words: int, out: Path) -> None:
    news = pd.read_parquet(Path(os.environ["NOISESWEEP_DATA"], "noisy-ag-news.parquet"))
    first = news.sample(rows, replace=True, random_state=0).reset_index(drop=True)
    second = first.groupby("label")["text"].transform(np.random.default_rng(0).permutation)
    pairs = zip(first["text"].str.split(), second.str.split(), strict=True)
    texts = [" ".join(a[: words // 2] + b[-words // 2 :]) for a, b in pairs]
    pd.DataFrame({"text": texts, "label": first["noisy_label"]}).to_parquet(out / "data.parquet")
    data = LabelledFile.read(load_table(out / "data.parquet"))
    sample = gather_answers(data, Round(), Folder(out / "empty"), []).drawn
    checked = pd.DataFrame({"row": sample, "true_label": first["label"][sample]})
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
    print("| Rows | Words | Command | Seconds | CPU seconds | Peak MB |\n|--:|--:|---|--:|--:|--:|")
    for start, commands, sizes, words in map(PARTS.get, sys.argv[2:] or PARTS):
        for rows in sizes:
            write_data(rows, words, out)
            for command in commands:
                figures = " | ".join(f"{x:.1f}" for x in timed([*start, *command.split()], out))
                print(f"| {rows:,} | {words} | `{command}` | {figures} |", flush=True)
