"""A convolution over word vectors and global max pooling, as one fast and exact operation.

Forward, a window's response is a sum of one term for each of its words. The terms are computed
once for each distinct word of the batch, and then only looked up and added. Backward, only each
filter's winning window has reached the output, so only those windows are visited.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, max_pool2d


def pooled_convolution(vectors: Tensor, kernel: Tensor, ids: Tensor, lengths: Tensor) -> Tensor:
    """`conv1d(vectors[ids], kernel)` at its highest within each document's length.

    Id 0 is padding, and its vector is not trained. The gradient of `vectors` is sparse.
    """
    return _PooledConvolution.apply(vectors, kernel, ids, lengths)


def highest_responses(
    terms: Tensor, ids: Tensor, lengths: Tensor, window: int, stride: int = 1
) -> tuple[Tensor, Tensor]:
    """Each filter's highest response in each row of `ids`, and where that window starts.

    Row `id * window + place` of `terms` is what that id adds at that place of a window.
    """
    bags = ids.unfold(1, window, stride) * window + torch.arange(window, device=ids.device)
    rows, starts = bags.shape[:2]
    # A window that would reach into the padding repeats the first one, so it changes nothing.
    beyond = stride * torch.arange(starts, device=ids.device) > (lengths - window)[:, None]
    bags = torch.where(beyond[..., None], bags[:, :1], bags)
    responses = embedding_bag(bags.reshape(-1, window), terms, mode="sum")

    # Pooling a channels-last image is vectorised, and a maximum along a middle axis is not.
    image = responses.view(rows, starts, 1, -1).permute(0, 3, 1, 2)
    highest, best = max_pool2d(image, (starts, 1), return_indices=True)
    best = best.view(rows, -1)
    return highest.view(rows, -1), stride * best.masked_fill(beyond.gather(1, best), 0)


class _PooledConvolution(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, vectors: Tensor, kernel: Tensor, ids: Tensor, lengths: Tensor) -> Tensor:
        filters, dim, window = kernel.shape
        taps = kernel.permute(2, 0, 1).reshape(-1, dim)  # a row for each place and filter
        words, slots = distinct(ids, len(vectors))
        terms = (vectors.index_select(0, words) @ taps.T).view(-1, filters)
        highest, best = highest_responses(terms, slots, lengths, window)
        ctx.save_for_backward(vectors, taps, ids, best)
        return highest

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None, None]:
        vectors, taps, ids, best = ctx.saved_tensors
        documents, filters = best.shape
        window = len(taps) // filters
        # For each tap and document: the word that it met in the winning window, and how it counts.
        places = best.T + torch.arange(window, device=ids.device)[:, None, None]
        met = ids.T.gather(0, places.reshape(-1, documents))
        weights = gradient.T.repeat(window, 1)
        of_taps = embedding_bag(met, vectors.detach(), mode="sum", per_sample_weights=weights)

        in_order, order = _sorted(met.flatten())
        words, counts = torch.unique_consecutive(in_order, return_counts=True)
        of_words = embedding_bag(
            order // documents,
            taps,
            counts.cumsum(0) - counts,
            mode="sum",
            per_sample_weights=weights.flatten()[order] * (in_order > 0),
        )
        of_vectors = torch.sparse_coo_tensor(
            words[None], of_words, vectors.shape, is_coalesced=True, check_invariants=False
        )
        return of_vectors, of_taps.view(window, filters, -1).permute(1, 2, 0), None, None


def distinct(ids: Tensor, bound: int) -> tuple[Tensor, Tensor]:
    """`torch.unique` with its inverse, without a sort."""
    present = torch.zeros(bound, dtype=torch.bool, device=ids.device)
    present[ids] = True
    words = present.nonzero()[:, 0]
    slot_of = torch.empty(bound, dtype=torch.int64, device=ids.device)
    slot_of[words] = torch.arange(len(words), device=ids.device)
    return words, slot_of[ids]


def _sorted(values: Tensor) -> tuple[Tensor, Tensor]:
    """A stable sort with its order. On a CPU, NumPy's vectorised sort is far quicker."""
    if values.is_cuda:
        return torch.sort(values, stable=True)
    keys = values << 32 | torch.arange(len(values))
    keys.numpy().sort()
    return keys >> 32, keys & 0xFFFFFFFF
