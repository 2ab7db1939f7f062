"""Listing the positions of the set flags in an array, eight flags at a time.

A kernel first sets a flag for each character that it must change, and then visits only those. This
is faster than an `if` for each character, which the processor would often predict wrongly.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from noise.buffers import Buffers, Bytes, Offsets, begins_character, index, longest, vector_at
from noise.kernels import njit

LANES = 8

# For each pattern of eight flags: the places of the set ones come first.
_PLACES = np.argsort(~np.arange(256)[:, None] >> np.arange(LANES) & 1, kind="stable").ravel()


class FlagPositions(NamedTuple):
    """Working arrays that are long enough for any one text."""

    flags: Bytes
    places: Offsets


@njit(cache=True)
def room_for_flags(texts: Buffers) -> FlagPositions:
    """Make the working arrays for these texts."""
    room = longest(texts) + LANES
    return FlagPositions(np.empty(room, np.uint8), np.empty(room, np.int64))


@njit(cache=True, forceinline=True)
def list_set_flags(flags: Bytes, count: int, places: Offsets) -> int:
    """Write the places of those of the first `count` flags that are set, and give their number."""
    for beyond in range(LANES):
        flags[index(count + beyond)] = 0
    found = 0
    for at in range(0, count, LANES):
        found += _list_eight(flags, at, places, found, _PLACES)
    return found


@njit(cache=True, forceinline=True)
def character_starts(data: Bytes, first: int, stop: int, flags: Bytes, starts: Offsets) -> int:
    """Write where each character begins, from `first`, and then the end. Gives their number."""
    for at in range(stop - first):
        flags[at] = begins_character(data[index(first + at)])
    count = list_set_flags(flags, stop - first, starts)
    starts[index(count)] = stop - first
    return count


@intrinsic
def _list_eight(typing: Any, flags: Any, at: Any, places: Any, found: Any, table: Any) -> Any:
    """Write eight positions, those of the set flags first, and give how many flags were set."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        whole = ir.IntType(64)

        def eight(kind: Any, array: Any, start: Any) -> Any:
            return vector_at(context, builder, kind, array, start, LANES)

        own = builder.load(eight(flags, given[0], given[1]), align=1)
        bits = builder.bitcast(builder.icmp_unsigned("!=", own, own.type(None)), ir.IntType(LANES))
        pattern = builder.zext(bits, whole)
        near = builder.load(eight(table, given[4], builder.mul(pattern, whole(LANES))), align=8)
        start = near.type(None)
        for lane in range(LANES):
            start = builder.insert_element(start, given[1], whole(lane))
        builder.store(builder.add(near, start), eight(places, given[2], given[3]), align=8)
        return builder.ctpop(pattern)

    return types.int64(flags, types.int64, places, types.int64, table), emit
