import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def timed(work: Callable[[], T], repeats: int = 3) -> tuple[float, T]:
    """The least processor time of several runs, which leaves out imports and compiling."""
    times = []
    for _ in range(repeats):
        started, on_the_clock = time.process_time(), time.perf_counter()
        result = work()
        times.append(time.process_time() - started)
        if times[-1] > 1.1 * (time.perf_counter() - on_the_clock) + 0.01:
            raise SystemExit("This work ran on several cores, so its processor time is not fair.")
    return min(times), result


def line(work: str, ours: float, peer: str, theirs: float, same: bool) -> str:
    if not same:
        raise SystemExit(f"{work}: we and {peer} did not do the same work.")
    return f"{work}: {ours:.4g} s, against {theirs:.4g} s for {peer}: {theirs / ours:.1f}×"
