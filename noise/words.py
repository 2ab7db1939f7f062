"""Where words begin and end.

A word is a run of characters without white space. In scripts written without spaces each letter
begins a word, or a whole Chinese document would be a single one.
"""

import numpy as np
from numba import njit

from noise.buffers import Buffers, Bytes, Offsets, decode

_SPACES = tuple(point for point in range(0x80, 0x3001) if chr(point).isspace())
_UNSPACED = (
    (0x0E01, 0x0E2E),  # Thai consonants: vowel signs stay with theirs, here and below
    (0x0E81, 0x0EAE),  # Lao
    (0x0F40, 0x0F6C),  # Tibetan
    (0x1000, 0x102A),  # Myanmar
    (0x1780, 0x17B3),  # Khmer
    (0x3041, 0x3096),  # Hiragana
    (0x30A1, 0x30FA),  # Katakana
    (0x3400, 0x9FFF),  # Han
    (0xF900, 0xFAFF),
    (0x20000, 0x3FFFF),
)


@njit(cache=True)
def room_for_words(texts: Buffers) -> Offsets:
    """An array that `find_words` can fill for any of these texts."""
    longest = np.diff(texts.offsets).max() if len(texts.offsets) > 1 else 0
    return np.empty((longest // 2 + 2, 2), np.int64)


@njit(cache=True)
def find_words(data: Bytes, start: int, stop: int, spans: Offsets) -> int:
    """Write the (start, stop) of each word in `data[start:stop]` to `spans`; give their number."""
    count, after_space, at = 0, True, start
    while at < stop:
        point, width = decode(data, at)
        if point < 0x80:
            space = (point == 32) | (9 <= point <= 13) | (28 <= point <= 31)
            begins = after_space
        else:
            space = point in _SPACES
            begins = after_space or _is_unspaced(point)
        if not space:
            spans[count, 0] = at  # kept only if a word begins here, which saves a branch
            count += begins
            spans[count - 1, 1] = at + width
        after_space = space
        at += width
    return count


@njit(cache=True)
def count_words(texts: Buffers) -> Offsets:
    spans = room_for_words(texts)
    counts = np.empty(len(texts.offsets) - 1, np.int64)
    for row in range(len(counts)):
        counts[row] = find_words(texts.data, texts.offsets[row], texts.offsets[row + 1], spans)
    return counts


@njit(cache=True)
def _is_unspaced(point: int) -> bool:
    for first, last in _UNSPACED:
        if point <= last:
            return point >= first
    return False
