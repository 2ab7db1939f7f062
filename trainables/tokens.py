"""Lower-cased tokens as numbers, read straight from Arrow's UTF-8 buffers."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trainables.characters import BREAK, LETTER, MARK, Characters, characters
from trainables.kernels import njit
from trainables.utf8 import Bytes, Indices, buffers_of, decode

_ODD = np.uint64(0x9E3779B97F4A7C15)
_SPACE = ord(" ")
_NONE, _ONE = np.uint64(0), np.uint64(1)
_SLOT = np.dtype([("hash", np.uint64), ("word", np.int64)])


@dataclass(frozen=True)
class Tokens:
    """Document `n` is `words[ids[starts[n]:stops[n]]]`. `words` may hold other documents' too."""

    words: pa.Array
    alphabetical: Indices  # the order of `words`
    ids: NDArray[np.int32]
    starts: Indices
    stops: Indices

    def take(self, rows: Indices) -> "Tokens":
        return replace(self, starts=self.starts[rows], stops=self.stops[rows])

    @property
    def lengths(self) -> Indices:
        return self.stops - self.starts

    def caseless_shares(self) -> NDArray[np.float64]:
        """For each document, the share of its tokens that begin with a letter that has no case."""
        first = pc.utf8_slice_codeunits(self.words, 0, 1)
        is_caseless = np.asarray(pc.and_not(pc.utf8_is_alpha(first), pc.utf8_is_lower(first)))
        places = np.flatnonzero(is_caseless[self.ids] if is_caseless.any() else [])
        counts = places.searchsorted(self.stops) - places.searchsorted(self.starts)
        return np.asarray(counts / np.maximum(self.lengths, 1))

    def lines(self) -> pa.Array:
        """Each document's tokens with spaces between them."""
        offsets = np.concatenate([[0], np.cumsum(self.lengths)])
        places = np.repeat(self.starts - offsets[:-1], self.lengths) + np.arange(offsets[-1])
        lists = pa.LargeListArray.from_arrays(offsets, self.words.take(self.ids[places]))
        return pc.binary_join(lists, pa.scalar(" ", pa.large_string()))


def tokenize(texts: pa.ChunkedArray, *, punctuation: bool = False) -> Tokens:
    """Split texts into tokens. Punctuation separates them and, if asked for, is a token too."""
    data, offsets = buffers_of(texts.fill_null("").combine_chunks())
    # Allocated here, as NumPy asks for huge pages and Numba does not. Unused pages cost nothing.
    room = np.empty(offsets[-1] - offsets[0], np.int32)
    longest = np.diff(offsets).max(initial=0)
    ids, bounds, first_seen = _tokenize(data, offsets, longest, characters(punctuation), room)
    joined = _code_points(data, first_seen, characters(punctuation)).tobytes().decode("utf-32-le")
    words = pc.split_pattern(pa.array([joined], pa.large_string()), " ").values[:-1]
    return Tokens(words, pc.sort_indices(words).to_numpy(), ids, bounds[:-1], bounds[1:])


@njit(cache=True, nogil=True)
def _tokenize(
    data: Bytes, offsets: Indices, longest: int, table: Characters, ids: NDArray[np.int32]
) -> tuple[NDArray[np.int32], Indices, Indices]:
    """Token ids, where each document's ids begin, and the bytes at which each id first stood.

    Words are told apart by a 63-bit hash alone: among ten million different ones, the odds that
    any two are confused are five in a million.
    """
    bounds = np.zeros(len(offsets), np.int64)
    hashes, spans = np.empty(longest + 1, np.uint64), np.empty((longest + 1, 2), np.int64)
    slots, first_seen = np.zeros(1024, _SLOT), np.empty((512, 2), np.int64)
    words = 0
    for row in range(len(offsets) - 1):
        count = _scan(data[offsets[row] : offsets[row + 1]], table, hashes, spans)
        while 2 * (words + count) > len(slots):
            slots, first_seen = _doubled(slots), np.concatenate((first_seen, first_seen))
        for token in range(count):
            hashed = (hashes[token] ^ (hashes[token] >> np.uint64(32))) * _ODD | _ONE  # never 0
            slot = slots[_find(slots, hashed)]
            if slot["hash"] == 0:
                slot["hash"], slot["word"] = hashed, words
                first_seen[words, 0] = offsets[row] + spans[token, 0]
                first_seen[words, 1] = offsets[row] + spans[token, 1]
                words += 1
            ids[np.uint64(bounds[row] + token)] = slot["word"]
        bounds[row + 1] = bounds[row] + count
    return ids[: bounds[-1]], bounds, first_seen[:words]


@njit(cache=True)
def _scan(text: Bytes, table: Characters, hashes: NDArray[np.uint64], spans: Indices) -> int:
    """Write each token's hash, as FNV makes it, and its (start, stop); give their number."""
    roles, lower = table
    end, last = np.uint64(len(text)), np.uint64(len(roles) - 1)
    count, at, start, hashed, inside = _NONE, _NONE, _NONE, _NONE, _NONE
    while at < end:
        point, width = decode(text, at)
        point = min(point, last)
        role = np.uint64(roles[point])
        # A branch here would be mispredicted at the end of each word. So the token is written after
        # every character, and `count` moves on only when the token has ended.
        hashes[count], spans[count, 0], spans[count, 1] = hashed, start, at
        ends = np.uint64(((role != LETTER) | (inside != LETTER)) & (role != MARK))
        count += ends & np.uint64(inside != BREAK)
        kept = ends - _ONE
        inside, start = inside & kept | role & ~kept, start & kept | at & ~kept
        hashed = ((hashed & kept) ^ np.uint64(lower[point])) * _ODD
        at += width
    hashes[count], spans[count, 0], spans[count, 1] = hashed, start, at
    return int(np.int64(count)) + (inside != BREAK)


@njit(cache=True)
def _find(slots: NDArray[np.void], hashed: np.uint64) -> np.uint64:
    """The slot that holds this hash, or the empty one where it belongs."""
    mask = np.uint64(len(slots) - 1)
    at = (hashed >> np.uint64(32)) & mask
    while slots[at]["hash"] != hashed and slots[at]["hash"] != 0:
        at = (at + _ONE) & mask
    return at


@njit(cache=True)
def _doubled(slots: NDArray[np.void]) -> NDArray[np.void]:
    larger = np.zeros(2 * len(slots), _SLOT)
    for slot in slots:
        if slot["hash"]:
            larger[_find(larger, slot["hash"])] = slot
    return larger


@njit(cache=True)
def _code_points(data: Bytes, spans: Indices, table: Characters) -> NDArray[np.uint32]:
    """The lower-cased code points of each span, with a space after each."""
    most = size = 0
    for word in range(len(spans)):  # an expression on arrays takes Numba long to compile
        most += spans[word, 1] - spans[word, 0] + 1
    points = np.empty(most, np.uint32)
    for word in range(len(spans)):
        at = np.uint64(spans[word, 0])
        while at < np.uint64(spans[word, 1]):
            point, width = decode(data, at)
            points[size] = table.lower[point]
            size, at = size + 1, at + width
        points[size] = _SPACE
        size += 1
    return points[:size]
