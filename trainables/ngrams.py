"""Pairs of neighbouring tokens, and the 4-grams of characters in words, each as tokens of its own.

So a `Vocabulary` counts them as it counts words, and a set is split once for all its folds.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit
from numpy.typing import NDArray

from trainables.subwords import ngram_hashes
from trainables.tokens import Tokens
from trainables.utf8 import Indices, buffers_of

_CHARACTERS = 4


def pairs_of(whole: Tokens) -> Tokens:
    """Pair each token with the next. A text's start and end count as tokens that are empty.

    `whole` is as `tokenize` gave it, with no rows taken out.
    """
    edge, rows = len(whole.words), np.arange(len(whole.starts))
    left = np.insert(whole.ids, whole.starts, edge).astype(np.int64)
    pairs = pa.array(left * (edge + 1) + np.insert(whole.ids, whole.stops, edge))
    distinct = pairs.dictionary_encode()
    words = pa.concat_arrays([whole.words, pa.array([""], pa.large_string())])
    first, second = (words.take(each) for each in divmod(distinct.dictionary.to_numpy(), edge + 1))
    spelt = pc.binary_join_element_wise(first, second, pa.scalar(" ", pa.large_string()))
    ids, order = np.array(distinct.indices), pc.sort_indices(spelt).to_numpy()
    return Tokens(spelt, order, ids, whole.starts + rows, whole.stops + rows + 1)


def parts_of(whole: Tokens) -> Tokens:
    """Replace each word by its 4-grams. These "words" are hashes, and not strings.

    `whole` is as `tokenize` gave it, with no rows taken out.
    """
    hashes, bounds = ngram_hashes(*buffers_of(whole.words), _CHARACTERS)
    distinct, part_ids = np.unique(hashes, return_inverse=True)
    ends = np.concatenate([[0], np.cumsum(np.diff(bounds)[whole.ids])])
    ids = _expanded(whole.ids, part_ids, bounds, np.empty(ends[-1], np.int32))
    order = np.arange(len(distinct))
    return Tokens(pa.array(distinct), order, ids, ends[whole.starts], ends[whole.stops])


@njit(cache=True, nogil=True)
def _expanded(
    words: NDArray[np.int32], parts: Indices, bounds: Indices, room: NDArray[np.int32]
) -> NDArray[np.int32]:
    size = 0
    for word in words:
        for at in range(bounds[word], bounds[word + 1]):
            room[size] = parts[at]
            size += 1
    return room
