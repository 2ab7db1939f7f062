"""Pairs of neighbouring tokens, and n-grams of characters, each as tokens of its own.

So a `Vocabulary` counts them as it counts words, and a set is split once for all its folds.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trainables.characters import BREAK, Characters, characters
from trainables.kernels import njit
from trainables.subwords import ngram_hashes
from trainables.tokens import Tokens
from trainables.utf8 import Bytes, Indices, buffers_of, decode

_CHARACTERS = 4
_FIRST_SYLLABLE, _FIRST_HAN, _LAST_HAN = 0x2E80, 0x3400, 0x9FFF
_MOST_SOUNDS = 6
_SPACE = ord(" ")
_ODD = np.uint64(0x9E3779B97F4A7C15)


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


def character_ngrams(texts: pa.ChunkedArray) -> Tokens:
    """Replace each text by its 1- to 4-grams of characters. These "words" are hashes too.

    They run across spaces and punctuation. Long ones seldom recur, and only help to learn a wrong
    label by heart. So an n-gram has at most three Korean or Japanese syllables, or two Han letters.
    """
    data, offsets = buffers_of(texts.fill_null("").combine_chunks())
    points, bounds = _spaced_points(data, offsets, characters(punctuation=True))
    hashes, bounds = _ngram_hashes(points, bounds, np.empty(_CHARACTERS * len(points), np.int64))
    distinct = pa.array(hashes).dictionary_encode()
    order = distinct.dictionary.to_numpy().argsort()
    return Tokens(distinct.dictionary, order, np.array(distinct.indices), bounds[:-1], bounds[1:])


@njit(cache=True, nogil=True)
def _spaced_points(
    data: Bytes, offsets: Indices, table: Characters
) -> tuple[NDArray[np.uint32], Indices]:
    """Each text's lower-cased code points, with one space for each gap and one at either end."""
    points = np.empty(offsets[-1] - offsets[0] + 2 * len(offsets), np.uint32)
    bounds, size = np.zeros(len(offsets), np.int64), 0
    for row in range(len(offsets) - 1):
        at, in_gap = np.uint64(offsets[row]), True
        while at < np.uint64(offsets[row + 1]):
            point, width = decode(data, at)
            is_gap = table.roles[min(point, np.uint64(len(table.roles) - 1))] == BREAK
            if not is_gap:
                points[size] = _SPACE
                size += in_gap  # else the letter takes that space's place
                points[size] = table.lower[point]
                size += 1
            at, in_gap = at + width, is_gap
        points[size] = _SPACE
        size += size > bounds[row]
        bounds[row + 1] = size
    return points[:size], bounds


@njit(cache=True, nogil=True)
def _ngram_hashes(
    points: NDArray[np.uint32], bounds: Indices, room: Indices
) -> tuple[Indices, Indices]:
    """Hash the n-grams of each text as FNV does, and give where each text's hashes begin."""
    ends, size = np.zeros_like(bounds), 0
    for row in range(len(bounds) - 1):
        for start in range(bounds[row], bounds[row + 1]):
            hashed, sounds = np.uint64(0), 0
            for at in range(start, min(start + _CHARACTERS, bounds[row + 1])):
                is_han = _FIRST_HAN <= points[at] <= _LAST_HAN
                sounds += 3 if is_han else 2 if points[at] >= _FIRST_SYLLABLE else 1
                if sounds > _MOST_SOUNDS:
                    break
                hashed = (hashed ^ np.uint64(points[at])) * _ODD
                room[size] = np.int64(hashed)
                size += 1
        ends[row + 1] = size
    return room[:size], ends
