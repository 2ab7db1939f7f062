"""`torch.nn.GRU` over a batch's distinct words, with both passes written out for the CPU.

The input's share of the gates is computed once for each distinct word. A step is then one matrix
product and one compiled pass, in each direction, where autograd has dozens of operations.
"""

from typing import Any

import torch
from torch import Tensor, nn

from trainables.neural.gru_steps import step_back, step_forward
from trainables.neural.products import multiplier, product, transposed_product


def states_of(gru: nn.GRU, words: Tensor, slots: Tensor) -> Tensor:
    """`gru(words[slots])[0]`, where `slots` has a row for each step."""
    if not words.is_cpu:
        return gru(nn.functional.embedding(slots, words))[0]  # cuDNN's kernel
    return _Recurrence.apply(words, slots, *gru.parameters())


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, words: Tensor, slots: Tensor, *parameters: Tensor) -> Tensor:
        weight_ih, weight_hh, bias_ih, bias_hh = parameters
        (steps, documents), size = slots.shape, weight_hh.shape[1]
        gates = words.new_empty(steps + 1, documents, 3 * size)  # one more for the way back
        n = words.new_empty(steps, documents, size)
        states = words.new_empty(steps + 1, documents, size)
        states[0] = 0
        inputs, bias = _arrays(product(words, weight_ih.T).add_(bias_ih), bias_hh)
        recall = multiplier(weight_hh.T, documents)
        each_step = _arrays(slots, gates[:-1], n, states[:-1], states[1:])
        for before, *arrays in zip(states[:-1], *each_step, strict=True):
            step_forward(inputs, bias, recall(before).numpy(), *arrays)
        ctx.save_for_backward(words, slots, weight_ih, weight_hh, gates, n, states)
        return states[1:]

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        words, slots, weight_ih, weight_hh, gates, n, states = ctx.saved_tensors
        # A step's gradient overwrites the next step's gates, which are spent but still cached.
        torch.autograd.graph.increment_version(gates)  # so a second backward pass is refused
        gates, of_gates = gates[:-1], gates[1:]
        of_inputs = gates.new_zeros(len(words), len(weight_ih))
        of_read, carried = _arrays(of_inputs, torch.zeros_like(states[0]))
        send_back = multiplier(weight_hh, slots.shape[1])
        each_step = _arrays(slots, gates, n, states[:-1], gradient.contiguous(), of_gates)
        for of_step, *arrays in reversed([*zip(of_gates, *each_step, strict=True)]):
            step_back(of_read, carried, *arrays)
            carried += send_back(of_step).numpy()
        of_gates, before = of_gates.flatten(0, 1), states[:-1].flatten(0, 1)
        of_words = product(of_inputs, weight_ih) if ctx.needs_input_grad[0] else None
        of_weights = transposed_product(words, of_inputs).T, transposed_product(before, of_gates).T
        return of_words, None, *of_weights, of_inputs.sum(0), of_gates.sum(0)


def _arrays(*tensors: Tensor) -> list[Any]:
    """NumPy's views of the same memory."""
    return [tensor.detach().numpy() for tensor in tensors]
