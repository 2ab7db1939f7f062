"""What a worker of a local Ray does first. This module must import nothing slow."""

import gc


def collect_less_often() -> None:
    """The worker's imports make a million lasting objects, which Python would search many times."""
    gc.set_threshold(50_000)
