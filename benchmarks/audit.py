"""A small audit beside a cleanlab script, each from its command's start to its exit.

Ours starts from an empty folder, and ends with MLflow's runs written and no process left.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import pandas as pd
import psutil

from benchmarks.corpora import path_of
from sweep.data.catalogue.locations import datasets_at_hand
from sweep.privacy import private
from sweep.tracking.run import database_uri

ROWS, REPEATS = 2045, 5


def rows() -> tuple[str, pd.DataFrame]:
    if "hausa-topics" in datasets_at_hand():
        frame = pd.read_parquet(path_of("hausa-topics"))
        return "hausa-topics", frame.assign(label=frame["noisy_label"])
    return "20news", pd.read_parquet(path_of("20news")).sample(ROWS, random_state=0)


def timed(cache: Path, *arguments: object) -> tuple[float, str]:
    started, variables = time.perf_counter(), os.environ | {"XDG_CACHE_HOME": str(cache)}
    command = [sys.executable, *map(str, arguments)]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "start_new_session": True}
    with subprocess.Popen(command, env=variables, text=True, **options) as process:
        printed, errors = process.communicate()
    seconds = time.perf_counter() - started
    left = [each for each in psutil.pids() if _is_in(each, process.pid)]
    if process.returncode or left:
        raise SystemExit(f"{errors}\nProcesses left: {left}")
    return seconds, printed


def _is_in(pid: int, leader: int) -> bool:
    try:
        return os.getsid(pid) == leader and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except (OSError, psutil.Error):
        return False


def is_tracked(out: Path) -> bool:
    with private():
        from mlflow import MlflowClient

        runs = MlflowClient(database_uri(out / "mlflow.db")).search_runs(["1"])
    return [run.info.status for run in runs] == ["FINISHED"] * 4


def main(scratch: Path) -> None:
    name, frame = rows()
    frame[["text", "label"]].to_csv(file := scratch / "rows.csv", index=False)
    script = Path(__file__).with_name("plain_audit.py")

    def audit(out: str, cache: str) -> float:
        return timed(scratch / cache, "-m", "sweep", "audit", file, "--out", scratch / out)[0]

    audit("compiles", "cache")
    times: dict[str, list[float]] = {"script": [], "audit": [], "a user's first audit": []}
    for number in range(REPEATS):
        seconds, accuracy = timed(scratch / "cache", script, file, scratch / "suspects.csv")
        times["script"].append(seconds)
        times["audit"].append(audit(f"out-{number}", "cache"))
        times["a user's first audit"].append(audit(f"first-{number}", f"empty-cache-{number}"))
    if not all(map(is_tracked, [*scratch.glob("out-*"), *scratch.glob("first-*")])):
        raise SystemExit("An audit ended before MLflow had its runs.")
    ours = json.loads((scratch / "out-0/audit.json").read_text())["dirty_accuracy"]["estimate"]
    print(f"{len(frame):,} rows of {name}. Accuracy: {ours:.3f}, against {float(accuracy):.3f}")
    for work, each in times.items():
        ratio = median(each) / median(times["script"])
        print(f"{work}: {median(each):.1f} s, {ratio:.2f}× the script")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
