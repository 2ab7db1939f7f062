"""Time and memory, for each stage that a run shows."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import psutil

from sweep.progress import Silent

GB = 1e9


@dataclass
class Stage:
    name: str
    started: float
    seconds: float = 0
    peak: int = 0

    def __str__(self) -> str:
        return f"  {self.name}: {self.seconds:.1f} s, {self.peak / GB:.2f} GB"


class Stages(Silent):
    """Memory is the whole process tree's, with a shared page such as Ray's counted once."""

    def __init__(self) -> None:
        self.stages: list[Stage] = []
        self._over = threading.Event()
        self._watcher = threading.Thread(target=self._watch)

    def __enter__(self) -> Self:
        self.stage("Checking the input")
        self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._end_stage()
        self._over.set()
        self._watcher.join()

    def __str__(self) -> str:
        return "\n".join(str(stage) for stage in self.stages if stage.peak)

    @property
    def seconds(self) -> float:
        return sum(stage.seconds for stage in self.stages)

    @property
    def peak(self) -> int:
        return max(stage.peak for stage in self.stages)

    def stage(self, name: str, total: float | None = None) -> None:
        self._end_stage()
        self.stages.append(Stage(name, time.perf_counter()))

    def _end_stage(self) -> None:
        for stage in self.stages[-1:]:
            stage.seconds = time.perf_counter() - stage.started

    def _watch(self) -> None:
        while not self._over.wait(0.25):
            stage = self.stages[-1]
            stage.peak = max(stage.peak, _tree_memory())


def _tree_memory() -> int:
    total = 0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total
