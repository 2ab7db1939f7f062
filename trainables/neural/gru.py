"""`torch.nn.GRU` over a batch's distinct words, with a backward pass written out for the CPU.

The input's share of the gates is computed once for each distinct word. Going back, all that does
not depend on the step before is computed for all steps at once, which leaves three operations in
the loop where autograd has dozens.
"""

from typing import Any

import torch
from torch import Tensor, nn


def states_of(gru: nn.GRU, words: Tensor, slots: Tensor) -> Tensor:
    """`gru(words[slots])[0]`, where `slots` has a row for each step."""
    if words.is_cuda:
        return gru(words[slots])[0]  # cuDNN's kernel
    weight_ih, weight_hh, bias_ih, bias_hh = gru.parameters()
    return _Recurrence.apply(torch.addmm(bias_ih, words, weight_ih.T), slots, weight_hh, bias_hh)


class _Recurrence(torch.autograd.Function):
    """In torch's order and letters: the reset gate r, the update gate z, and the new state n."""

    @staticmethod
    def forward(ctx: Any, inputs: Tensor, slots: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        (steps, documents), size = slots.shape, weight.shape[1]
        # `gates` holds all that is known before the loop. There it becomes r, z and W_hn h + b_hn.
        n = inputs[:, 2 * size :].index_select(0, slots.flatten()).view(steps, documents, size)
        known = bias.repeat(len(inputs), 1)
        known[:, : 2 * size] += inputs[:, : 2 * size]
        gates = known.index_select(0, slots.flatten()).view(steps, documents, 3 * size)
        states = inputs.new_zeros(steps + 1, documents, size)
        across = weight.T.contiguous()
        each_step = (gates, gates[..., : 2 * size], *gates.chunk(3, 2), n, states[:-1], states[1:])
        for whole, both, r, z, recalled, new, before, after in zip(*each_step, strict=True):
            whole.addmm_(before, across)
            both.sigmoid_()
            torch.lerp(new.addcmul_(r, recalled).tanh_(), before, z, out=after)
        ctx.save_for_backward(slots, weight, gates, n, states)
        ctx.words = len(inputs)
        return states[1:]

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, Tensor, Tensor]:
        slots, weight, gates, n, states = ctx.saved_tensors
        (r, z, recalled), before = gates.chunk(3, 2), states[:-1]
        steps, documents, size = n.shape

        # How a step's state changes with the input's share of n, and with the state's of each gate.
        sigmoid_backward = torch.ops.aten.sigmoid_backward.grad_input
        of_n = torch.ops.aten.tanh_backward(1 - z, n)
        of_gates = n.new_empty(steps, documents, 3, size)
        sigmoid_backward(of_n * recalled, r, grad_input=of_gates[:, :, 0])
        sigmoid_backward(before - n, z, grad_input=of_gates[:, :, 1])
        torch.mul(of_n, r, out=of_gates[:, :, 2])

        of_states = torch.cat([torch.zeros_like(gradient[:1]), gradient])
        flat = of_gates.flatten(2)
        each_step = (of_gates, flat, z, of_states[:-1], of_states[1:], of_states[1:, :, None])
        for split, whole, kept, earlier, later, spread in [*zip(*each_step, strict=True)][::-1]:
            split.mul_(spread)
            earlier.addcmul_(later, kept).addmm_(whole, weight)

        flat = flat.flatten(0, 1)
        of_weight, of_bias = flat.T @ before.flatten(0, 1), flat.sum(0)
        torch.mul(of_n, of_states[1:], out=of_gates[:, :, 2])
        of_inputs = flat.new_zeros(ctx.words, 3 * size).index_add_(0, slots.flatten(), flat)
        return of_inputs, None, of_weight, of_bias
