"""Make runs.csv and peers.csv: `python measure.py OUT [PART]...`. It goes on where it stopped."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import product
from pathlib import Path

import pandas as pd
from label_sets import NAMES
from peers import peer_records
from runs import NO_MLFLOW, Run
from scoring import Bench

Job = Callable[[Bench], Iterable[dict[str, object]]]

DRAWS, MORE_DRAWS = range(5), range(5, 23)
RUNS = {
    "gain": [
        Run("default", "given", draw, then="next", skipped=NO_MLFLOW if draw else ())
        for draw in DRAWS
    ],
    "encoder": [Run("encoder", "given", draw, skipped=NO_MLFLOW if draw else ()) for draw in DRAWS],
    "clean": [Run(model, "clean", draw) for draw in DRAWS for model in ("default", "svm")],
    "curve": [Run("default", "given", draw, then="sample") for draw in DRAWS],
    "few": [Run("default", "given", draw, checked=20) for draw in DRAWS],
    "coverage": [Run("default", "given", draw, then="next") for draw in MORE_DRAWS],
}
IDENTITY = ["set", "model", "method", "labels", "draw", "checked", "round"]  # of a line
MOST_ROWS = {"coverage": 1000}  # so that its many runs are quick


def jobs_of(part: str) -> Iterator[Job]:
    if part == "peers":
        for draw, model in product(DRAWS, ("default", "encoder")):
            yield partial(peer_records, model=model, draw=draw)
    else:
        yield from (run.records for run in RUNS[part])


def measure(part: str, out: Path) -> None:
    (out / part).mkdir(parents=True, exist_ok=True)
    for (number, job), name in product(enumerate(jobs_of(part)), NAMES):
        if not (file := out / part / f"{name}-{number:02}.json").exists():
            file.write_text(json.dumps(list(job(_bench(name, out, MOST_ROWS.get(part))))))
            print(part, file.stem, flush=True)


def collect(out: Path) -> None:
    """Write the two CSVs. A first round that two parts share is kept once."""
    for name, parts in {"runs": RUNS, "peers": ["peers"]}.items():
        files = (file for part in parts for file in sorted((out / part).glob("*.json")))
        table = pd.DataFrame(line for file in files for line in json.loads(file.read_text()))
        table = table.drop_duplicates(table.columns.intersection(IDENTITY), keep="last")
        table.round(4).to_csv(Path(__file__).with_name(f"{name}.csv"), index=False)


_bench = cache(Bench)

if __name__ == "__main__":
    for part in sys.argv[2:] or [*RUNS, "peers"]:
        measure(part, Path(sys.argv[1]))
    collect(Path(sys.argv[1]))
