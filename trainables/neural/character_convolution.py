"""An embedding of characters, a convolution, global max pooling and a ReLU, fused.

On a CPU, a window's response is looked up and added, as `windows` explains. An alphabet is small,
so the winning windows' gradients are added straight into the table that was looked up.
"""

from typing import Any

import torch
from torch import Tensor, nn

from trainables.alphabet import UNKNOWN, Alphabet
from trainables.neural.pooled_convolution import highest_within
from trainables.neural.windows import add_to_terms, distinct, highest_responses
from trainables.utf8 import Indices


class CharacterConvolution(nn.Module):
    """Turns a run of characters into one vector, with an entry for each filter."""

    def __init__(self, alphabet: Alphabet, filters: int, window: int, stride: int = 1) -> None:
        super().__init__()
        self.window, self.stride = window, stride
        self.embedding = nn.Embedding(len(alphabet), alphabet.dim, padding_idx=0)
        nn.init.zeros_(self.embedding.weight[UNKNOWN])  # a small corpus may never train it
        kernel = nn.init.xavier_normal_(torch.empty(filters, alphabet.dim, window))
        self.taps = nn.Parameter(kernel.permute(1, 2, 0).contiguous())  # by input, place and filter
        self.bias = nn.Parameter(torch.zeros(filters))

    def forward(self, ids: Tensor) -> Tensor:
        """Give a vector for each row of `ids`. A row that is shorter than a window is padded."""
        lengths = ids.count_nonzero(1)
        if ids.is_cpu:
            present, slots = distinct(ids.numpy(), self.embedding.num_embeddings)
            terms = self.embedding(torch.from_numpy(present)) @ self.taps.flatten(1)
            terms = terms.unflatten(1, self.taps.shape[1:])
            highest = _Highest.apply(terms, slots, lengths.numpy(), self.stride)
        else:
            kernel = self.taps.permute(2, 0, 1)
            highest = highest_within(self.embedding(ids), kernel, lengths, self.stride)
        return (highest + self.bias).relu()


class _Highest(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, terms: Tensor, slots: Indices, lengths: Indices, stride: int) -> Tensor:
        highest, best = highest_responses(terms.numpy(force=True), slots, lengths, stride)
        ctx.slots, ctx.best, ctx.shape = slots, best, terms.shape
        return torch.from_numpy(highest)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        of_terms = gradient.new_zeros(ctx.shape)
        add_to_terms(gradient.contiguous().numpy(), ctx.slots, ctx.best, of_terms.numpy())
        return of_terms, None, None, None
