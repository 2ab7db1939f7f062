"""fastText's vector of any word, from its matrix alone, so that no worker loads the model."""

import numpy as np
from numpy.typing import NDArray

from trainables.kernels import njit
from trainables.utf8 import Bytes, Indices

_FNV_START, _FNV_PRIME, _LOW = 2166136261, 16777619, 2**32 - 1
_BEGIN, _END = ord("<"), ord(">")


@njit(cache=True, nogil=True)
def mean_rows(
    data: Bytes,
    offsets: Indices,
    places: Indices,
    matrix: NDArray[np.float32],
    first_bucket: int,
    shortest: int,
    longest: int,
) -> NDArray[np.float32]:
    """For each word, average its own row of `matrix`, if any, and the rows of its n-grams."""
    means = np.zeros((len(places), matrix.shape[1]), np.float32)
    buckets = len(matrix) - first_bucket
    for number in range(len(places)):
        word = data[offsets[number] : offsets[number + 1]]
        rows = [places[number]][: places[number] >= 0]
        if buckets and len(word):
            rows += [first_bucket + each % buckets for each in _hashes(word, shortest, longest)]
        mean = means[number]
        for row in rows:
            for column in range(len(mean)):
                mean[column] += matrix[row, column]
        mean /= np.float32(max(len(rows), 1))
    return means


@njit(cache=True, nogil=True)
def ngram_hashes(data: Bytes, offsets: Indices, length: int) -> tuple[Indices, Indices]:
    """Hash each word's n-grams. Those of word `n` are `hashes[bounds[n]:bounds[n + 1]]`."""
    hashes = np.empty(offsets[-1] - offsets[0] + 2 * len(offsets), np.int64)
    bounds = np.zeros(len(offsets), np.int64)
    for word in range(len(offsets) - 1):
        own = _hashes(data[offsets[word] : offsets[word + 1]], length, length)
        for place, hashed in enumerate(own):
            hashes[bounds[word] + place] = hashed
        bounds[word + 1] = bounds[word] + len(own)
    return hashes[: bounds[-1]], bounds


@njit(cache=True)
def _hashes(word: Bytes, shortest: int, longest: int) -> list[int]:
    """FNV-1a of each n-gram of "<word>". The library takes bytes as signed, so we must too."""
    bracketed = np.empty(len(word) + 2, np.int8)
    bracketed[0], bracketed[-1] = _BEGIN, _END
    for at in range(len(word)):  # assigning a slice takes Numba seconds to compile
        bracketed[at + 1] = word[at]
    hashes = []
    for start in range(len(bracketed)):
        if _continues(bracketed[start]):
            continue
        hashed, length = _FNV_START, 0
        for at in range(start, len(bracketed)):
            hashed = ((hashed ^ bracketed[at]) * _FNV_PRIME) & _LOW
            is_last = at + 1 == len(bracketed)
            if is_last or not _continues(bracketed[at + 1]):
                length += 1
                if length > longest:
                    break
                if length >= shortest and not (length == 1 and (start == 0 or is_last)):
                    hashes.append(hashed)
    return hashes


@njit(cache=True)
def _continues(byte: int) -> bool:
    return byte & 0xC0 == 0x80
