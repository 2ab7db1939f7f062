"""Adam that moves only those rows of a sparse embedding that the batch has used.

`torch.optim` needs two optimisers for this, and its sparse one is not fused. On a CPU the used rows
are moved in place by a kernel of ours. On a GPU they are gathered for PyTorch's fused one.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.optim.adam import adam

from trainables.kernels import njit
from trainables.utf8 import Indices

_BETA_1, _BETA_2, _EPSILON = 0.9, 0.999, 1e-8

Moved = tuple[Tensor, Tensor, Tensor]
"""Weights, and the running means of their gradients and of their gradients' squares."""


class Adam:
    """The Adam optimiser, for a network that may have both dense and sparse gradients."""

    def __init__(self, network: nn.Module) -> None:
        self._tensors = [
            (weights, torch.zeros_like(weights), torch.zeros_like(weights))
            for weights in network.parameters()
        ]
        self._steps = [torch.zeros((), device=weights.device) for weights in network.parameters()]

    @property
    def state(self) -> list[Tensor]:
        """The weights, their moments and their step counts."""
        return [tensor for tensors in self._tensors for tensor in tensors] + self._steps

    @torch.no_grad()
    def step(self, learning_rate: float, clip_norm: float = 0) -> None:
        """Apply the gradients, scaled down to at most `clip_norm` if there is one; clear them."""
        dense: list[tuple[Moved, Tensor, Tensor]] = []
        sparse: list[tuple[Moved, Tensor, Tensor, Tensor]] = []
        for moved, count in zip(self._tensors, self._steps, strict=True):
            gradient, moved[0].grad = moved[0].grad, None
            if gradient is None:  # as of an encoder's pooler
                continue
            if gradient.is_sparse:
                sparse.append((moved, *_used_rows(gradient), count))
            else:
                dense.append((moved, gradient, count))

        if clip_norm:
            gradients = [each[1] for each in dense] + [each[1] for each in sparse]
            scale = (clip_norm / (nn.utils.get_total_norm(gradients) + 1e-6)).clamp(max=1)
            torch._foreach_mul_(gradients, scale)
        _move(dense, learning_rate)
        for each in sparse:
            _move_rows(*each, learning_rate)


def _used_rows(gradient: Tensor) -> tuple[Tensor, Tensor]:
    """The gradient's values and the rows that they belong to.

    On a CPU there is one value for each row. Counting the distinct rows would make a GPU wait, so
    there the values are a whole table, and a row may be named many times.
    """
    rows, values = gradient._indices()[0], gradient._values()
    if not gradient.is_cpu:
        return values.new_zeros(gradient.shape).index_put_((rows,), values, accumulate=True), rows
    if (np.diff(rows.numpy()) > 0).all():  # autograd forgets that a gradient was coalesced
        return values, rows
    return _used_rows(gradient.coalesce())


def _move(parts: list[tuple[Moved, Tensor, Tensor]], learning_rate: float) -> None:
    moved, gradients, counts = map(list, zip(*parts, strict=True))
    weights, means, squares = map(list, zip(*moved, strict=True))
    adam(
        *(weights, gradients, means, squares, [], counts),
        lr=learning_rate,
        beta1=_BETA_1,
        beta2=_BETA_2,
        eps=_EPSILON,
        weight_decay=0,
        amsgrad=False,
        maximize=False,
        fused=True,
    )


def _move_rows(moved: Moved, gradient: Tensor, rows: Tensor, count: Tensor, rate: float) -> None:
    if gradient.is_cpu:
        arrays = (each.detach().numpy() for each in (*moved, gradient.contiguous(), rows))
        _move_in_place(*arrays, int(count.add_(1)), rate)
        return
    weights, means, squares = (whole[rows] for whole in moved)
    _move([((weights, means, squares), gradient[rows], count)], rate)
    for whole, part in zip(moved, (weights, means, squares), strict=True):
        whole.index_copy_(0, rows, part)  # a row that is named twice gets the same values twice


@njit(cache=True, nogil=True, error_model="numpy")
def _move_in_place(
    weights: NDArray[np.float32],
    means: NDArray[np.float32],
    squares: NDArray[np.float32],
    gradient: NDArray[np.float32],
    rows: Indices,
    count: int,
    rate: float,
) -> None:
    stride, unbias = np.float32(rate / (1 - _BETA_1**count)), np.float32(1 / (1 - _BETA_2**count))
    of_mean, of_square = np.float32(1 - _BETA_1), np.float32(1 - _BETA_2)
    for number in range(len(rows)):
        row = rows[number]
        weight, mean, square, slope = weights[row], means[row], squares[row], gradient[number]
        for at in range(len(slope)):
            faded = mean[at] + of_mean * (slope[at] - mean[at])
            mean[at] = faded * np.float32(abs(faded) > 1e-20)  # denormal numbers are slow
            square[at] += of_square * (slope[at] * slope[at] - square[at])
            weight[at] -= stride * mean[at] / (np.sqrt(unbias * square[at]) + np.float32(_EPSILON))
