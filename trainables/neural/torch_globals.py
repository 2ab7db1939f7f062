"""PyTorch's random state and thread count belong to the whole process.

A fit may run in the user's own process, so we change them only for a block and then put them back.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import torch


@contextmanager
def using_seed(seed: int, device: str = "cpu") -> Iterator[None]:
    """Seed the CPU's generator and, if `device` is a GPU, that GPU's generator too."""
    gpus = [] if device == "cpu" else [torch.cuda.current_device()]
    with torch.random.fork_rng(gpus):
        torch.default_generator.manual_seed(seed)
        if gpus:
            torch.cuda.manual_seed(seed)
        yield


@contextmanager
def using_threads(count: int | None) -> Iterator[None]:
    """Compute on `count` threads. With `None`, keep the count that the process has."""
    before = torch.get_num_threads()
    torch.set_num_threads(count or before)
    try:
        yield
    finally:
        torch.set_num_threads(before)
