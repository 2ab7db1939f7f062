"""Python's garbage collector, in the processes that are ours alone.

A worker of a local Ray calls this first, so this module must import nothing slow.
"""

import gc


def collect_less_often() -> None:
    """The libraries make a million lasting objects. Searching them for garbage costs seconds."""
    gc.set_threshold(100_000)
