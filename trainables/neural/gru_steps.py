"""What one step of a GRU does besides its matrix product, in one pass over the batch.

The letters are PyTorch's: the reset gate r, the update gate z, and the proposed state n.
"""

from math import factorial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trainables.kernels import njit
from trainables.utf8 import Indices

Floats = NDArray[np.float32]

# They allocate nothing, and `_nrt=False` spares them counting references to each row.
_kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"}, _nrt=False)

_ZERO, _HALF, _ONE = np.float32(0), np.float32(0.5), np.float32(1)
# A gradient fades as it goes back. Products of numbers below this are soon denormal, and a
# processor can take a hundred times as long over those. Adam's epsilon is 1e-8, so none is missed.
_FADED = np.float32(1e-20)

# The Padé approximant of tanh, of degree 13 over 14. It reaches 1 in 32 bits by `_FLAT`.
_DEGREE, _FLAT = 14, np.float32(9)
_TERMS = [
    2**k * factorial(2 * _DEGREE - k) / (factorial(k) * factorial(_DEGREE - k))
    for k in range(_DEGREE + 1)
]
_BELOW, _ABOVE = (
    tuple(np.float32(term / _TERMS[0]) for term in _TERMS[first::2][::-1]) for first in (0, 1)
)


@_kernel
def tanh(x: Any) -> Any:
    """tanh to within 1e-6. Unlike the C library's, the compiler can vectorise it."""
    x = min(max(x, -_FLAT), _FLAT)
    square = x * x
    above, below = _ABOVE[0], _BELOW[0]
    for term in _ABOVE[1:]:
        above = above * square + term
    for term in _BELOW[1:]:
        below = below * square + term
    return x * above / below


@_kernel
def step_forward(
    inputs: Floats,
    bias: Floats,
    products: Floats,
    slots: Indices,
    gates: Floats,
    n: Floats,
    states: Floats,
    next_states: Floats,
) -> None:
    """Compute `n` and `next_states` from `states`, for documents that read the words `slots`.

    `products` is W_h h. `gates` is filled with r, z and W_hn h + b_hn, which the way back needs.
    """
    size = n.shape[1]
    last_bias = bias[2 * size :]
    for row in range(len(slots)):
        read, product, own, new = inputs[slots[row]], products[row], gates[row], n[row]
        for at in range(2 * size):
            own[at] = _HALF + _HALF * tanh(_HALF * (read[at] + product[at] + bias[at]))  # sigmoid
        z, recalled, last_read = own[size:], own[2 * size :], read[2 * size :]
        last_product = product[2 * size :]
        for at in range(size):
            recalled[at] = last_product[at] + last_bias[at]
        for at in range(size):
            new[at] = tanh(last_read[at] + own[at] * recalled[at])
        before, after = states[row], next_states[row]
        for at in range(size):
            after[at] = new[at] + z[at] * (before[at] - new[at])


@_kernel
def step_back(
    of_inputs: Floats,
    of_state: Floats,
    slots: Indices,
    gates: Floats,
    n: Floats,
    states: Floats,
    of_output: Floats,
    of_gates: Floats,
) -> None:
    """Fill `of_gates`, the gradient of W_h h, and add the step's share to `of_inputs`.

    `of_state` comes as the gradient from the later steps. It is left as the part of it that the
    update gate passes straight on to `states`.
    """
    size = n.shape[1]
    for row in range(len(slots)):
        r, z, recalled = gates[row], gates[row, size:], gates[row, 2 * size :]
        of_r, of_z, of_n = of_gates[row], of_gates[row, size:], of_gates[row, 2 * size :]
        carried, added, new, before = of_state[row], of_output[row], n[row], states[row]
        for at in range(size):
            whole = carried[at] + added[at]
            carried[at] = _ZERO if abs(whole) < _FADED else whole
        for at in range(size):
            of_z[at] = carried[at] * (before[at] - new[at]) * z[at] * (_ONE - z[at])
        for at in range(size):
            of_n[at] = carried[at] * (_ONE - z[at]) * (_ONE - new[at] * new[at])
        for at in range(size):
            of_r[at] = of_n[at] * recalled[at] * r[at] * (_ONE - r[at])
        of_read, of_all = of_inputs[slots[row]], of_gates[row]
        for at in range(3 * size):
            of_read[at] += of_all[at]
        for at in range(size):
            of_n[at] *= r[at]  # the state's share of n has passed the reset gate
        for at in range(size):
            carried[at] *= z[at]
