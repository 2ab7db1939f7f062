"""Copies are texts that are the same but for case and spacing. To a model, they are one text."""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from noise.buffers import Buffers, buffers_of, decode, index
from noise.kernels import njit

_SPACE = ord(" ")
_FNV_START, _FNV_PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)


def copy_hashes(texts: pa.Array | pa.ChunkedArray) -> NDArray[np.int64]:
    """Give each text a hash that its copies share.

    It ignores case and white space at either end, and takes any other white space for one space.
    """
    chunks = texts if isinstance(texts, pa.ChunkedArray) else pa.chunked_array([texts])
    return _hashes(buffers_of(chunks), _folded()).view(np.int64)


def first_copies(texts: pa.Array | pa.ChunkedArray) -> NDArray[np.int32]:
    """Give, for each text, the position of the first of its copies."""
    hashes = pa.array(copy_hashes(texts))
    return np.asarray(pc.index_in(hashes, hashes))


@cache
def _folded() -> NDArray[np.uint16]:
    """For each of the first 65,536 code points: its small letter, or a space for white space."""
    characters = (" " if each.isspace() else each for each in map(chr, range(2**16)))
    return np.array([ord(_small(each)) for each in characters], np.uint16)


def _small(character: str) -> str:
    return folded if len(folded := character.casefold()) == 1 else character.lower()[0]


@njit(cache=True, nogil=True)
def _hashes(texts: Buffers, folded: NDArray[np.uint16]) -> NDArray[np.uint64]:
    """FNV-1a, in one pass. Making the normalised texts first would take several times as long."""
    hashes = np.empty(len(texts.offsets) - 1, np.uint64)
    for row in range(len(hashes)):
        at, end = texts.offsets[row], texts.offsets[row + 1]
        running, at_last_word, after_space = _FNV_START, _FNV_START, True
        while at < end:
            point, width = decode(texts.data, at)
            code = np.uint64(folded[index(point)] if point < len(folded) else point)
            is_space, longer = code == _SPACE, (running ^ code) * _FNV_PRIME
            running = running if is_space & after_space else longer
            at_last_word = at_last_word if is_space else longer
            at, after_space = at + width, is_space
        hashes[row] = at_last_word
    return hashes
