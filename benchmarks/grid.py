"""Whether the engine slows or swells over 2,000 tiny cells: `python -m benchmarks.grid`."""

import tempfile
import time
from itertools import pairwise
from pathlib import Path

import psutil

from sweep.display import Display
from sweep.folder import Folder, database_uri
from sweep.pipeline import run_study
from sweep.privacy import private
from sweep.study.loading import load_study

CELLS, STRETCH = 2000, 250
STUDY = {
    "datasets": [{"name": "docstrings", "limit": 100}],
    "models": [{"kind": "svm", "name": f"svm-{n}", "c": n / 10} for n in range(1, 21)],
    "noise": ["typos"],
    "levels": [n / 100 for n in range(10)],
    "seeds": list(range(10)),
    "evaluate": ["clean"],
}


class Marks(Display):
    """The time and the driver's memory as each cell ends."""

    def __init__(self) -> None:
        super().__init__(quiet=True)
        self.marks: list[tuple[float, int]] = []

    def tally(self, counts: str, news: str | None = None) -> None:
        if news:
            self.marks.append((time.perf_counter(), psutil.Process().memory_info().rss))


def finished_runs(folder: Folder) -> int:
    with private():
        import mlflow

        mlflow.set_tracking_uri(database_uri(folder.database))
        runs = mlflow.search_runs(search_all_experiments=True)
    return int((runs["tags.mlflow.parentRunId"].notna() & (runs["status"] == "FINISHED")).sum())


def main() -> None:
    with tempfile.TemporaryDirectory() as out, Marks() as display:
        folder, started = Folder(Path(out)), time.perf_counter()
        table = run_study(load_study(STUDY), folder, display, None, None).table
        print(f"The whole run: {time.perf_counter() - started:.0f} s")
        for first, last in pairwise([0, *range(STRETCH - 1, CELLS, STRETCH)]):
            (began, _), (ended, memory) = display.marks[first], display.marks[last]
            each = 1000 * (ended - began) / (last - first)
            print(f"To cell {last + 1:,}: {each:.0f} ms a cell, driver {memory / 1e6:.0f} MB")
        done, runs = (table["status"] == "done").sum(), finished_runs(folder)
        page = folder.report.read_text()
        print(f"Of {CELLS:,} cells, the results hold {done:,} and MLflow {runs:,}")
        print(f"The report has {len(page) / 1e6:.1f} MB")
        if not (done == runs == CELLS and f"{CELLS} of {CELLS} cells finished" in page):
            raise SystemExit(1)


if __name__ == "__main__":
    main()
