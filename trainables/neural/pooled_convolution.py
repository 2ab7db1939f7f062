"""A convolution over word vectors and global max pooling, as one fast and exact operation."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import conv1d, embedding

from trainables.neural.products import product
from trainables.neural.windows import distinct, factor_gradients, highest_responses


def pooled_convolution(vectors: Tensor, kernel: Tensor, ids: Tensor, lengths: Tensor) -> Tensor:
    """`conv1d(vectors[ids], kernel)` at its highest within each document's length.

    Id 0 is padding, and its vector is not trained. The gradient of `vectors` is sparse. It has a
    row for every word of the batch, even a row of zeros, since Adam's momentum moves those too.
    """
    if vectors.is_cpu:
        return _PooledConvolution.apply(vectors, kernel, ids, lengths)
    words = embedding(ids, vectors, sparse=True) * (ids > 0)[..., None]
    return highest_within(words, kernel, lengths)


def highest_within(inputs: Tensor, kernel: Tensor, lengths: Tensor, stride: int = 1) -> Tensor:
    """The plain form, which suits a GPU. `inputs` is by row, place and channel."""
    responses = conv1d(inputs.transpose(1, 2), kernel, stride=stride)
    starts = stride * torch.arange(responses.shape[2], device=inputs.device)
    beyond = starts > (lengths - kernel.shape[2]).clamp(min=0)[:, None]
    return responses.masked_fill(beyond[:, None], -torch.inf).max(2).values


class _PooledConvolution(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, vectors: Tensor, kernel: Tensor, ids: Tensor, lengths: Tensor) -> Tensor:
        taps = kernel.permute(2, 0, 1).contiguous()  # by place, filter and channel
        present, slots = distinct(ids.numpy(), len(vectors))
        words = torch.from_numpy(present)
        used = vectors.index_select(0, words)
        terms = product(used, taps.flatten(0, 1).T).unflatten(1, taps.shape[:2])
        highest, best = highest_responses(terms.numpy(), slots, lengths.numpy(), 1)
        ctx.windows = slots, best, used.numpy(), taps.numpy(force=True)
        ctx.words, ctx.shape = words, vectors.shape
        return torch.from_numpy(highest)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None, None]:
        arrays = factor_gradients(gradient.contiguous().numpy(), *ctx.windows)
        of_used, of_taps = map(torch.from_numpy, arrays)
        if ctx.words[0] == 0:
            of_used[0] = 0
        of_vectors = torch.sparse_coo_tensor(
            ctx.words[None], of_used, ctx.shape, is_coalesced=True, check_invariants=False
        )
        return of_vectors, of_taps.permute(1, 2, 0), None, None
