"""Matrix products on the CPU, through oneDNN where that is faster.

`a @ b` goes to MKL, which runs at half of oneDNN's speed on AMD's processors with AVX-512. Without
AVX-512 the two are about as fast. Both compute in 32 bits, and differ only in the order of their
sums. PyTorch offers oneDNN's product only as operators for its own compiler, so we do not count on
finding them.
"""

from collections.abc import Callable

import torch
from torch import Tensor

_ONEDNN = torch.ops.mkldnn
_IS_FASTER = (
    torch.backends.cpu.get_cpu_capability() == "AVX512"
    and hasattr(_ONEDNN, "_linear_pointwise")
    and hasattr(_ONEDNN, "_reorder_linear_weight")
)


def product(left: Tensor, right: Tensor) -> Tensor:
    """Give `left @ right`. Autograd must be off, as it is within a `torch.autograd.Function`."""
    return _linear(left, right.T) if _suits_onednn(right) else left @ right


def multiplier(right: Tensor, rows: int) -> Callable[[Tensor], Tensor]:
    """Lay `right` out once, for many products `left @ right` in which `left` has so many rows."""
    if not _suits_onednn(right):
        return lambda left: left @ right
    packed = _ONEDNN._reorder_linear_weight(right.T.contiguous(), rows)
    return lambda left: _linear(left, packed)


def _suits_onednn(matrix: Tensor) -> bool:
    return _IS_FASTER and matrix.dtype == torch.float32


def _linear(inputs: Tensor, weight: Tensor) -> Tensor:
    return _ONEDNN._linear_pointwise.default(inputs, weight, None, "none", [], "")
