"""A running command's news in the store, for `status`, and so that `gc` leaves its work alone."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from subprocess import DEVNULL

from sweep.errors import BadInput
from sweep.progress import Progress, meanwhile, seconds_left
from sweep.store.folder import Folder
from sweep.store.records import Activity

SWEEPER = "gc"  # its key among those of the folders
_SECONDS_A_BEAT = 5
_SECONDS_BETWEEN_REPORTS = 180  # A report takes about ten.
_SHARE_FOR_REPORTS = 0.05  # of one core
_MOST_TITLES = 50


class Heartbeat(Progress):
    """Passes progress on to the user, and keeps the latest of it for the store."""

    def __init__(self, shown: Progress, folder: Folder) -> None:
        self._shown, self._folder = shown, folder
        self.running: dict[str, str] = {}  # the title of a cell of each trial, by the trial's key
        self._stage, self._since, self._done, self._total = "Starting", time.time(), 0.0, 0.0

    def stage(self, name: str, total: float | None = None) -> None:
        self._stage, self._since, self._done, self._total = name, time.time(), 0, total or 0
        self._shown.stage(name, total)

    def advance(self, amount: float) -> None:
        self._done += amount
        self._shown.advance(amount)

    def tally(self, counts: str, news: str | None = None) -> None:
        self._shown.tally(counts, news)

    def note(self, text: str) -> None:
        self._shown.note(text)

    def warn(self, text: str) -> None:
        self._shown.warn(text)

    @contextmanager
    def beating(self, key: str) -> Iterator[None]:
        """Keep the store's record of this command fresh during a `with`."""
        activity = self._folder.store.activity

        def beat() -> Iterator[float]:
            while True:
                yield _SECONDS_A_BEAT
                with suppress(OSError, BadInput):  # the work itself will report a full disk
                    activity[key] = self._news()

        activity[key] = self._news()
        try:
            with meanwhile(beat()) as thread:
                yield
        finally:
            thread.join()
            with suppress(OSError, BadInput):
                activity.discard(key)

    def wait_for_gc(self) -> None:
        """Each of the two writes its record and then looks for the other's, so one must see it."""
        if SWEEPER in self._folder.store.running():
            self.note("Waiting for noisesweep gc, which is tidying this store.")
            while SWEEPER in self._folder.store.running():
                time.sleep(1)

    def _news(self) -> Activity:
        now, titles = time.time(), list(self.running.copy().values())
        return Activity(
            folder=str(self._folder.path),
            host=socket.gethostname(),
            process=os.getpid(),
            written=now,
            stage=self._stage,
            seconds_left=seconds_left(self._done, self._total, now - self._since),
            running=len(titles),
            titles=tuple(titles[:_MOST_TITLES]),
        )


@contextmanager
def reporting_meanwhile(folder: Folder) -> Iterator[None]:
    """Write the report now and then during a `with`, so that a long run's fills in.

    That is done by another process, since drawing would keep the driver from handing out work.
    """
    command = [sys.executable, "-P", "-m", "sweep", "report", str(folder.path)]
    reporters: list[subprocess.Popen[bytes]] = []

    def report() -> Iterator[float]:
        took, stored = 0.0, None
        while True:
            yield max(_SECONDS_BETWEEN_REPORTS, took / _SHARE_FOR_REPORTS)
            with suppress(OSError):
                if (now := len(folder.store.scores.keys())) and now != stored:
                    started, stored = time.monotonic(), now
                    reporters.append(subprocess.Popen(command, stdout=DEVNULL, stderr=DEVNULL))
                    reporters[-1].wait()
                    took = time.monotonic() - started

    try:
        with meanwhile(report()) as thread:
            yield
    finally:
        while thread.is_alive():  # Its report could replace the final one, or hold the folder.
            for each in reporters:
                each.kill()
            thread.join(0.1)
