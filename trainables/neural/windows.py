"""The CPU's kernels of a convolution under global max pooling.

Forward, a window's response is a sum of one term for each of its words or characters. The terms are
computed once for each distinct one in the batch, and here they are only looked up and added.
Backward, only each filter's winning window has reached the output, so only those are visited.

`terms[slot, place]` is what that word adds to each filter at that place of a window.
"""

import numpy as np
from numpy.typing import NDArray

from trainables.kernels import njit
from trainables.utf8 import Indices

Floats = NDArray[np.float32]


def distinct(ids: Indices, bound: int) -> tuple[Indices, Indices]:
    """`numpy.unique` with its inverse, for ids below `bound`, without a sort."""
    present = np.zeros(bound, np.bool_)
    present[ids] = True
    words = np.flatnonzero(present)
    slot_of = np.empty(bound, np.int64)
    slot_of[words] = np.arange(len(words))
    return words, slot_of[ids]


@njit(cache=True, nogil=True)
def highest_responses(
    terms: Floats, slots: Indices, lengths: Indices, stride: int
) -> tuple[Floats, NDArray[np.int32]]:
    """Each filter's highest response in each row of `slots`, and where that window starts."""
    _, window, filters = terms.shape
    highest = np.full((len(slots), filters), -np.inf, terms.dtype)
    best, response = np.zeros(highest.shape, np.int32), np.empty(filters, terms.dtype)
    for row in range(len(slots)):
        for start in range(0, max(lengths[row] - window, 0) + 1, stride):
            slot = np.uint64(slots[row, start])
            for at in range(filters):
                response[at] = terms[slot, 0, at]
            for place in range(1, window):
                slot = np.uint64(slots[row, start + place])
                for at in range(filters):
                    response[at] += terms[slot, place, at]
            # An `if` here would compile to masked stores, which are slow. A winner's start is the
            # highest so far, and `np.maximum` keeps the NaN of a network that has diverged.
            for at in range(filters):
                wins = response[at] > highest[row, at]
                best[row, at] = max(best[row, at], np.int32(start * wins))
                highest[row, at] = np.maximum(highest[row, at], response[at])
    return highest, best


@njit(cache=True, nogil=True)
def add_to_terms(
    gradient: Floats, slots: Indices, best: NDArray[np.int32], of_terms: Floats
) -> None:
    """Add the gradient of each highest response to the terms that it was the sum of."""
    for row in range(len(slots)):
        for at in range(gradient.shape[1]):
            for place in range(of_terms.shape[1]):
                slot = np.uint64(slots[row, np.uint64(best[row, at] + place)])
                of_terms[slot, place, at] += gradient[row, at]


@njit(cache=True, nogil=True, fastmath={"contract"})
def factor_gradients(
    gradient: Floats, slots: Indices, best: NDArray[np.int32], vectors: Floats, taps: Floats
) -> tuple[Floats, Floats]:
    """The gradients of `vectors` and `taps`, where a term is `taps[place] @ vectors[slot]`.

    With many distinct words, most terms are in no winning window, so their gradient is not built.
    """
    of_vectors, of_taps = np.zeros_like(vectors), np.zeros_like(taps)
    window, filters, dim = taps.shape
    for row in range(len(slots)):
        for at in range(filters):
            weight = gradient[row, at]
            if weight != 0:  # ReLU and dropout leave most at 0
                for place in range(window):
                    slot = np.uint64(slots[row, best[row, at] + place])
                    for column in range(dim):
                        of_vectors[slot, column] += weight * taps[place, at, column]
                        of_taps[place, at, column] += weight * vectors[slot, column]
    return of_vectors, of_taps
