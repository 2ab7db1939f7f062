"""PyTorch's random state, thread count and other settings belong to the whole process.

A fit may run in the user's own process, so we change them only for a block and then put them back.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch


@contextmanager
def using_seed(seed: int, device: str = "cpu") -> Iterator[None]:
    """Seed the CPU's generator and, if `device` is a GPU, that GPU's generator too."""
    gpus = [torch.cuda.current_device()] if device == "cuda" else []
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


@contextmanager
def using_gpu_settings() -> Iterator[None]:
    """Multiply matrices in TF32, as cuDNN does by default, and choose kernels that repeat exactly.

    cuDNN's own flag is not enough: by default a small embedding's gradient is summed in any order.
    An operation that has no deterministic kernel still runs, with PyTorch's warning.
    """
    matmul, cudnn = torch.backends.cuda.matmul, torch.backends.cudnn
    deterministic: Any = torch.utils.deterministic
    mode = torch.get_deterministic_debug_mode()
    before = matmul.fp32_precision, cudnn.benchmark, deterministic.fill_uninitialized_memory
    torch.set_deterministic_debug_mode(mode or "warn")
    matmul.fp32_precision = "tf32"
    cudnn.benchmark = False  # it chooses kernels by timing them, again for each width of batch
    deterministic.fill_uninitialized_memory = False  # we read none, and filling it takes time
    try:
        yield
    finally:
        torch.set_deterministic_debug_mode(mode)
        matmul.fp32_precision, cudnn.benchmark, deterministic.fill_uninitialized_memory = before
