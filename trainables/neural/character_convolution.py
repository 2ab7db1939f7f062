"""An embedding of characters, a convolution, global max pooling and a ReLU, fused.

As in `pooled_convolution`, a window's response is looked up and added. An alphabet is small, so
here the winning windows' gradients are added straight into the table that was looked up.
"""

from typing import Any

import torch
from torch import Tensor, nn

from trainables.alphabet import UNKNOWN, Alphabet
from trainables.neural.pooled_convolution import distinct, highest_responses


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
        present, slots = distinct(ids, self.embedding.num_embeddings)
        terms = (self.embedding(present) @ self.taps.flatten(1)).view(-1, len(self.bias))
        highest = _Highest.apply(terms, slots, ids.count_nonzero(1), self.window, self.stride)
        return (highest + self.bias).relu()


class _Highest(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, terms: Tensor, slots: Tensor, lengths: Tensor, window: int, stride: int
    ) -> Tensor:
        highest, best = highest_responses(terms, slots, lengths, window, stride)
        ctx.save_for_backward(slots, best)
        ctx.shape, ctx.window = terms.shape, window
        return highest

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None, None, None]:
        slots, best = ctx.saved_tensors
        of_terms = gradient.new_zeros(ctx.shape)
        for place in range(ctx.window):
            rows = slots[:, place:] * ctx.window + place
            of_terms.scatter_add_(0, rows.gather(1, best), gradient)
        return of_terms, None, None, None, None
