"""Five models' trials packed on a card, beside plain loops that take it one at a time.

`python -m benchmarks.gpu imdb.parquet [DOCUMENTS] [DEVICE]` needs neither Ray nor MLflow.
With fewer than a thousand documents, the losses are too erratic to agree.
"""

import multiprocessing
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache, partial
from itertools import product
from typing import Any

import pyarrow.parquet as pq
import torch

import noise
from benchmarks.neural_trials import KINDS, agree, trial
from benchmarks.plain_loops import plain_fit
from benchmarks.timing import line
from trainables.model import Training

LEVELS, EPOCHS = (0, 0.05, 0.1, 0.2), 2
ON_A_CARD = 4  # as a study packs them


@cache
def prepared(path: str, documents: int, kind: str, level: float) -> tuple[Any, Training]:
    table = noise.apply(pq.read_table(path, columns=["text", "label"]), "typos", level=level)
    return trial(kind, table, documents, EPOCHS)


def loss(path: str, documents: int, device: str, plain: bool, cell: tuple[str, float]) -> float:
    model, training = prepared(path, documents, *cell)
    training = replace(training, device=device)
    return (plain_fit(model, training) if plain else model.fit(training)).losses[-1]


def warm_up(path: str, device: str, plain: bool) -> None:
    torch.set_num_threads(1)
    for kind in KINDS:
        loss(path, 64, device, plain, (kind, 0.1))


def run(
    path: str, documents: int, device: str, plain: bool, cells: list[tuple[str, float]]
) -> tuple[float, list[float]]:
    """The seconds from when all workers are warm, and each trial's loss."""
    workers, spawn = 1 if plain else ON_A_CARD, multiprocessing.get_context("spawn")
    with (
        spawn.Manager() as manager,
        ProcessPoolExecutor(workers, spawn, warm_up, (path, device, plain)) as pool,
    ):
        ready = manager.Barrier(workers)
        for waiting in [pool.submit(ready.wait) for _ in range(workers)]:
            waiting.result()
        started = time.perf_counter()
        losses = list(pool.map(partial(loss, path, documents, device, plain), cells))
        return time.perf_counter() - started, losses


def main(path: str, documents: str = "10000", device: str = "cuda") -> None:
    if device == "cuda" and not torch.cuda.is_available():
        raise SystemExit("There is no GPU.")
    cells, on = list(product(KINDS, LEVELS)), partial(run, path, int(documents))
    (ours, packed), (theirs, plain) = on(device, False, cells), on(device, True, cells)
    _, on_cpu = on("cpu", False, cells[:: len(LEVELS)])
    for cell, own, other in zip(cells, packed, plain, strict=True):
        print(*cell, f"ends at a loss of {own:.3f}, and its plain loop at {other:.3f}")
    same = all(map(agree, packed, plain)) and all(map(agree, packed[:: len(LEVELS)], on_cpu))
    print(line(f"{len(cells)} trials on {device}", ours, "plain loops", theirs, same))


if __name__ == "__main__":
    main(*sys.argv[1:])
