"""Check every neural model on a card, then time trials that share it beside plain loops.

`python -m benchmarks.gpu imdb.parquet` needs neither Ray nor MLflow. The file may be any with the
columns `text` and `label`. `--device cpu` tries the command itself.
"""

import argparse
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import torch

import noise
from benchmarks.gpu_checks import checks
from benchmarks.neural_trials import KINDS, agree, trial
from benchmarks.plain_loops import plain_fit
from benchmarks.timing import line
from trainables.model import Training
from trainables.neural import gpu
from trainables.pretrained import ENGLISH

LEVELS, EPOCHS = (0, 0.05, 0.1, 0.2), 2
ON_A_CARD = 4  # as a study packs them


@cache
def shuffled(path: str) -> pa.Table:
    table = pq.read_table(path, columns=["text", "label"])
    return table.take(np.random.default_rng(0).permutation(len(table)))


def prepared(path: str, documents: int, kind: str, level: float) -> tuple[Any, Training]:
    table = noise.apply(shuffled(path).slice(0, documents), "typos", level=level)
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


def packed_beside_plain(path: str, documents: int, device: str) -> None:
    cells, on = list(product(KINDS, LEVELS)), partial(run, path, documents)
    (ours, packed), (theirs, plain) = on(device, False, cells), on(device, True, cells)
    _, on_cpu = on("cpu", False, cells[:: len(LEVELS)])
    for cell, own, other in zip(cells, packed, plain, strict=True):
        print(*cell, f"ends at a loss of {own:.3f}, and its plain loop at {other:.3f}")
    same = all(map(agree, packed, plain)) and all(map(agree, packed[:: len(LEVELS)], on_cpu))
    print(line(f"{len(cells)} trials on {device}", ours, "plain loops", theirs, same))


def main(path: str, documents: int, device: str, encoder: str) -> None:
    if device == "cuda" and (reason := gpu.why_unusable()):
        raise SystemExit(f"There is no GPU to use. {reason}")
    failed = 0
    for what, holds in checks(shuffled(path), documents // 4, device, encoder):
        print("ok    " if holds else "FAILED", what, flush=True)
        failed += not holds
    packed_beside_plain(path, documents, device)
    if failed:
        raise SystemExit(f"{failed} of the checks failed.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path")
    parser.add_argument(
        "--documents", type=int, default=4096, help="Below 1,000, losses are too erratic to agree."
    )
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--encoder", default=ENGLISH, help="A name on the hub, or a folder.")
    main(**vars(parser.parse_args()))
