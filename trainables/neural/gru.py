"""`torch.nn.GRU` over a batch's distinct words, with both passes written out for the CPU.

The input's share of the gates is computed once for each distinct word. A step is then one matrix
product and one compiled pass, in each direction, where autograd has dozens of operations.
"""

from typing import Any

import torch
from torch import Tensor, nn

from trainables.neural.gru_steps import step_back, step_forward


def states_of(gru: nn.GRU, words: Tensor, slots: Tensor) -> Tensor:
    """`gru(words[slots])[0]`, where `slots` has a row for each step."""
    if not words.is_cpu:
        return gru(nn.functional.embedding(slots, words))[0]  # cuDNN's kernel
    weight_ih, weight_hh, bias_ih, bias_hh = gru.parameters()
    return _Recurrence.apply(torch.addmm(bias_ih, words, weight_ih.T), slots, weight_hh, bias_hh)


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, slots: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        (steps, documents), size = slots.shape, weight.shape[1]
        gates = inputs.new_empty(steps, documents, 3 * size)
        n = inputs.new_empty(steps, documents, size)
        states = inputs.new_empty(steps + 1, documents, size)
        states[0] = 0
        across, (read, added) = weight.T.contiguous(), _arrays(inputs, bias)
        each_step = _arrays(slots, gates, n, states[:-1], states[1:])
        for before, product, *arrays in zip(states[:-1], gates, *each_step, strict=True):
            torch.mm(before, across, out=product)
            step_forward(read, added, *arrays)
        ctx.save_for_backward(slots, weight, gates, n, states)
        ctx.words = len(inputs)
        return states[1:]

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, Tensor, Tensor]:
        slots, weight, gates, n, states = ctx.saved_tensors
        of_gates, of_state = torch.empty_like(gates), torch.zeros_like(states[0])
        of_inputs = gates.new_zeros(ctx.words, len(weight))
        carried, of_read = _arrays(of_state, of_inputs)
        each_step = _arrays(slots, gates, n, states[:-1], gradient.contiguous(), of_gates)
        for product, *arrays in reversed([*zip(of_gates, *each_step, strict=True)]):
            step_back(of_read, carried, *arrays)
            of_state.addmm_(product, weight)
        of_gates = of_gates.flatten(0, 1)
        return of_inputs, None, of_gates.T @ states[:-1].flatten(0, 1), of_gates.sum(0)


def _arrays(*tensors: Tensor) -> list[Any]:
    """NumPy's views of the same memory."""
    return [tensor.detach().numpy() for tensor in tensors]
