"""Make runs.csv and peers.csv: `python measure.py OUT [PART]...`. It goes on where it stopped."""

import json
import sys
from functools import cache
from itertools import product
from pathlib import Path

import pandas as pd
from label_sets import NAMES, SKEWED, WITH_SOURCES
from peers import Peers
from runs import Run
from scoring import Bench

PARTS = {
    "default": (Run(), NAMES),
    "macro-f1": (Run(metric="macro_f1"), SKEWED),
    "sources": (Run(labels="sources"), WITH_SOURCES),
    "encoder": (Run("encoder"), NAMES),
    "encoder-sources": (Run("encoder", "sources"), WITH_SOURCES),
    "peers": (Peers("default"), NAMES),
    "peers-encoder": (Peers("encoder"), NAMES),
}
DRAWS = {Run: 5, Peers: 1}  # cleanlab draws no sample


def measure(part: str, out: Path, names: tuple[str, ...] = NAMES) -> None:
    job, suitable = PARTS[part]
    (out / part).mkdir(parents=True, exist_ok=True)
    for draw, name in product(range(DRAWS[type(job)]), names):
        if name in suitable and not (file := out / part / f"{name}-{draw}.json").exists():
            file.write_text(json.dumps(list(job.records(_bench(name, out), draw))))
            print(part, file.stem, flush=True)


def collect(out: Path) -> None:
    for kind, table in {Run: "runs.csv", Peers: "peers.csv"}.items():
        parts = (part for part, (job, _) in PARTS.items() if isinstance(job, kind))
        files = (file for part in parts for file in sorted((out / part).glob("*.json")))
        lines = pd.DataFrame(line for file in files for line in json.loads(file.read_text()))
        lines.round(4).to_csv(Path(__file__).with_name(table), index=False)


_bench = cache(Bench)

if __name__ == "__main__":
    for part in sys.argv[2:] or PARTS:
        measure(part, Path(sys.argv[1]))
    collect(Path(sys.argv[1]))
