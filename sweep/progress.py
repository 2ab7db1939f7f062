"""How work reports its progress, without knowing who is listening."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Protocol


class Progress(Protocol):
    def stage(self, name: str, total: float | None = None) -> None:
        """Begin the next stage. It is complete when `advance` has added up to `total`."""

    def advance(self, amount: float) -> None:
        """Record that this much more of the stage is done."""

    def tally(self, counts: str, news: str | None = None) -> None:
        """Show the running counts of the stage, and what has just finished."""

    def note(self, text: str) -> None:
        """Tell the user a fact."""

    def warn(self, text: str) -> None:
        """Tell the user that something went wrong."""

    def notes(self, subject: str, notes: Iterable[str]) -> None:
        for note in notes:
            self.note(f"{subject}: {note}")

    def follow(self, name: str, steps: Iterable[object], total: int) -> None:
        """Run `steps` to their end, as a stage that advances by one with each."""
        self.stage(name, total)
        for _ in steps:
            self.advance(1)


class Silent(Progress):
    """Shows nothing."""

    def stage(self, name: str, total: float | None = None) -> None: ...

    def advance(self, amount: float) -> None: ...

    def tally(self, counts: str, news: str | None = None) -> None: ...

    def note(self, text: str) -> None: ...

    def warn(self, text: str) -> None: ...


@contextmanager
def meanwhile(steps: Iterator[float]) -> Iterator[threading.Thread]:
    """Run a generator in a thread during a `with`. It yields the seconds to wait between steps.

    A step that has begun runs to its end, for which the caller may join the thread.
    """
    stop = threading.Event()
    thread = threading.Thread(target=any, args=[map(stop.wait, steps)], daemon=True)
    thread.start()
    try:
        yield thread
    finally:
        stop.set()


def seconds_left(done: float, total: float, elapsed: float) -> float | None:
    """Give the time left at the mean pace so far. A recent pace swings when a fit takes minutes."""
    if not done or total - done < 1e-6:
        return None
    if done < total / 10 and elapsed < 120:  # so far, that is the start of the workers
        return None
    return elapsed * (total - done) / done
