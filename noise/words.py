"""Where words begin and end.

A word is a run of characters without white space. In scripts written without spaces each letter
begins a word, or a whole Chinese document would be a single one.
"""

import numpy as np

from noise.buffers import Buffers, Bytes, Offsets, decode, index, longest
from noise.kernels import njit

_SPACES = tuple(point for point in range(0x80, 0x3001) if chr(point).isspace())
# What a byte is by itself: part of a word, a space, or the lead of a character that may be either.
_IN_WORD, _SPACE, _UNSURE = 0, 1, 2
_ROLES = np.array(
    [_UNSURE if x == 0xC2 or x >= 0xE0 else x < 0x80 and chr(x).isspace() for x in range(256)],
    np.uint8,
)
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
UNSPACED_LETTER = f"[{''.join(f'{chr(first)}-{chr(last)}' for first, last in _UNSPACED)}]"


@njit(cache=True)
def room_for_words(texts: Buffers) -> Offsets:
    """An array that `find_words` can fill for any of these texts."""
    return np.empty((longest(texts) // 2 + 2, 2), np.int64)


@njit(cache=True)
def find_words(data: Bytes, start: int, stop: int, spans: Offsets) -> int:
    """Write the (start, stop) of each word in `data[start:stop]` to `spans`; give their number."""
    edges, count, before, at = spans.reshape(-1), 0, _SPACE, start
    while at < stop:
        role, width = int(np.int64(_ROLES[data[index(at)]])), 1
        if role == _UNSURE:
            point, width = decode(data, at)
            role = _SPACE if point in _SPACES else _IN_WORD
            if role == before == _IN_WORD and _is_unspaced(point):
                edges[count], count, before = at, count + 1, _SPACE
        edges[index(count)] = at  # kept only if a word begins or ends here, to avoid a branch
        count += role != before
        before, at = role, at + width
    edges[count] = stop
    return (count + 1) // 2


@njit(cache=True)
def count_words(texts: Buffers) -> Offsets:
    """Give the number of words in each text."""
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
