"""What a process that is given a share of a GPU needs to know."""

import gc

import torch
from numpy.typing import ArrayLike

_OUT_OF_MEMORY = (
    "out of memory",
    "_STATUS_ALLOC_FAILED",  # cuBLAS
    # cuDNN has several errors of this name for a failed allocation, or for code that it had no
    # room to load. A convolution tries its algorithms in turn, and says only that none has worked.
    "CUDNN_STATUS_INTERNAL_ERROR",
    "unable to find an engine",
)


def why_unusable() -> str | None:
    """Say why PyTorch cannot compute on this machine's GPU, or give None if it can.

    This runs a small convolution, since `torch.cuda.is_available` is true even for a card that the
    installed PyTorch has no code for.
    """
    if not torch.backends.cuda.is_built():
        return "The installed PyTorch was built without CUDA, which is all that we use of a GPU."
    try:
        ones = torch.ones(1, 1, 1, device="cuda")
        torch.conv1d(ones, ones).item()
    except Exception as error:  # its kind depends on how far CUDA's start has come
        if "out of memory" in str(error):  # the card works, and others are using it
            return None
        cause = str(error).strip().partition("\n")[0].partition(" Please ")[0].removesuffix(".")
        return (
            f"{cause}. PyTorch {torch.__version__} needs a card and a driver that it was built "
            "for. See https://pytorch.org/get-started for its other builds."
        )
    return None


def sent(values: ArrayLike | torch.Tensor, device: torch.device) -> torch.Tensor:
    """Copy to the device without waiting for it. On the CPU nothing is copied."""
    tensor = torch.as_tensor(values)
    if device.type == "cuda":
        tensor = tensor.pin_memory()  # a copy from other memory may wait for the GPU's queue
    return tensor.to(device, non_blocking=True)


def is_out_of_memory(error: Exception) -> bool:
    """Whether the GPU seems to have run out of memory, in PyTorch, the driver, cuBLAS or cuDNN."""
    said = str(error)
    return isinstance(error, torch.OutOfMemoryError) or any(each in said for each in _OUT_OF_MEMORY)


def release() -> None:
    """Give back cached memory to the other processes on the card."""
    gc.collect()
    torch.cuda.empty_cache()
