"""What a process that is given a share of a GPU needs to know."""

import gc

import torch


def device() -> str:
    """Give "cuda" if this process can use a GPU, and otherwise "cpu"."""
    return "cuda" if torch.cuda.is_available() else "cpu"


def is_out_of_memory(error: Exception) -> bool:
    """Whether the GPU ran out of memory, in PyTorch, in the driver or in cuBLAS."""
    words = ("CUDA error: out of memory", "_STATUS_ALLOC_FAILED")
    return isinstance(error, torch.OutOfMemoryError) or any(each in str(error) for each in words)


def release() -> None:
    """Give back cached memory to the other processes on the card."""
    gc.collect()
    torch.cuda.empty_cache()
