"""Matrix products on the CPU, through oneDNN where that is faster.

`a @ b` goes to MKL, which runs at half of oneDNN's speed on AMD's processors with AVX-512. On
Intel's, MKL is the faster, and without AVX-512 the two are about as fast. Both compute in 32 bits,
and differ only in the order of their sums. They have no gradient: use them within a
`torch.autograd.Function`.

The two operators are private to PyTorch's compiler, so `pyproject.toml` bounds its version, and a
test runs them on any processor. The public way, `to_mkldnn`, copies each input and result, and a
GRU's step took 1.2 to 1.6 times as long with it.
"""

from collections.abc import Callable

import torch
from torch import Tensor

_ONEDNN = torch.ops.mkldnn
_IS_FASTER = (
    torch.backends.cpu.get_cpu_capability() == "AVX512"
    and "Intel" not in torch.cpu.get_capabilities().get("cpu_name", "")
    and torch.backends.mkldnn.is_available()
)
# oneDNN compiles code for each new shape, and keeps half a megabyte of it. So we give it rows in
# multiples of this.
_ROWS = 64


def product(left: Tensor, right: Tensor) -> Tensor:
    """Give `left @ right`, where the number of rows in `left` changes from call to call."""
    if not _suits_onednn(right):
        return left @ right
    padded = torch.nn.functional.pad(left, (0, 0, 0, -len(left) % _ROWS))
    return _linear(padded, right.T)[: len(left)]


def transposed_product(left: Tensor, right: Tensor) -> Tensor:
    """Give `left.T @ right`. It copies `left`, which should be the narrower of the two."""
    whole = len(left) - len(left) % _ROWS
    if not (whole and _suits_onednn(right)):
        return left.T @ right
    return _linear(left[:whole].T, right[:whole].T).addmm_(left[whole:].T, right[whole:])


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
