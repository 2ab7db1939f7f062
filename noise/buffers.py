"""Arrow strings as the flat arrays that kernels read and write, and UTF-8 within them."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import ArrayLike, DTypeLike, NDArray

from noise.kernels import njit

Bytes = NDArray[np.uint8]
Offsets = NDArray[np.int64]

index = np.uint64  # With an unsigned index, Numba leaves out its test for a negative one.

_BLOCK = 32
_ASSIGNED_POINTS = 0x33500  # no letter lies above these


class Buffers(NamedTuple):
    """Text number `n` is `data[offsets[n]:offsets[n + 1]]`."""

    data: Bytes
    offsets: Offsets


def frozen(values: ArrayLike, dtype: DTypeLike) -> NDArray[Any]:
    """A read-only view: numba would compile a kernel twice, for writable arrays and for these."""
    view = np.ascontiguousarray(values, dtype=dtype).view()
    view.flags.writeable = False
    return view


def buffers_of(texts: pa.ChunkedArray) -> Buffers:
    """The texts' bytes, not copied where they are one chunk. A null is an empty text."""
    filled = texts.cast(pa.large_string()).fill_null("")
    array = filled.chunk(0) if filled.num_chunks == 1 else filled.combine_chunks()
    _, offsets, data = array.buffers()
    window = np.frombuffer(offsets, np.int64, len(array) + 1, array.offset * 8)
    return Buffers(frozen(np.frombuffer(data or b"", np.uint8), np.uint8), frozen(window, np.int64))


def with_texts(table: pa.Table, texts: Buffers) -> pa.Table:
    """`table` with new texts, and nulls where it had nulls."""
    old = table["text"]
    new = pa.LargeStringArray.from_buffers(
        len(old), pa.py_buffer(texts.offsets), pa.py_buffer(texts.data)
    )
    return with_columns(table, text=pc.if_else(old.is_valid(), new, old) if old.null_count else new)


def with_columns(table: pa.Table, **columns: pa.Array) -> pa.Table:
    """`table` with these columns replaced."""
    for name, values in columns.items():
        table = table.set_column(table.column_names.index(name), name, values)
    return table


@njit(cache=True, forceinline=True)
def decode(data: Bytes, at: int) -> tuple[int, int]:
    """The code point that starts at byte `at` of valid UTF-8, and its width in bytes."""
    lead = int(np.int64(data[index(at)]))
    if lead < 0x80:
        return lead, 1
    if lead < 0xE0:
        return (lead & 0x1F) << 6 | int(np.int64(data[index(at + 1)])) & 0x3F, 2
    width = 3 if lead < 0xF0 else 4
    point = lead & (0x7F >> width)
    for step in range(1, width):
        point = (point << 6) | (int(np.int64(data[index(at + step)])) & 0x3F)
    return point, width


@njit(cache=True, forceinline=True)
def begins_character(byte: int) -> bool:
    """Whether this byte of UTF-8 is the first of a character."""
    return byte & 0xC0 != 0x80


@njit(cache=True, nogil=True)
def count_characters(texts: Buffers) -> int:
    """Give the number of characters in all these texts."""
    data, count = texts.data[texts.offsets[0] : texts.offsets[-1]], 0
    for start in range(0, len(data), 2**15):  # narrow sums let the processor add many at a time
        part = np.uint16(0)
        for byte in data[start : start + 2**15]:
            part = np.uint16(part + begins_character(byte))
        count += int(part)
    return count


def characters_in(texts: pa.ChunkedArray) -> Counter[str]:
    """Give how often each character is in these texts."""
    data, offsets = buffers = buffers_of(texts)
    is_narrow = data[offsets[0] : offsets[-1]].max(initial=0) < 0xE0  # so all points are low
    _tally(buffers, counts := np.zeros(0x800 if is_narrow else _ASSIGNED_POINTS, np.int64))
    points = np.flatnonzero(counts > 0)
    return Counter(dict(zip(map(chr, points.tolist()), counts[points].tolist(), strict=True)))


@njit(cache=True, nogil=True)
def _tally(texts: Buffers, counts: Offsets) -> None:
    at = texts.offsets[0]
    while at < texts.offsets[-1]:
        point, width = decode(texts.data, at)
        counts[index(min(point, len(counts) - 1))] += 1
        at += width


@njit(cache=True)
def longest(texts: Buffers) -> int:
    """Give the length of the longest text, in bytes."""
    most = 0
    for row in range(len(texts.offsets) - 1):  # `np.diff` takes Numba over a second to compile
        most = max(most, texts.offsets[row + 1] - texts.offsets[row])
    return most


def pointer_to(context: Any, builder: Any, kind: Any, array: Any, start: Any, count: Any) -> Any:
    """For an intrinsic: a pointer to `array[start:start + count]`.

    Numba's bounds checking does not see raw pointers, so this adds the check when that is on.
    """
    parts = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        limit = builder.add(parts.nitems, parts.nitems.type(1))
        for value in (start, count, builder.add(start, count)):
            cgutils.do_boundscheck(context, builder, value, limit)
    return builder.gep(parts.data, [start])


def vector_at(context: Any, builder: Any, kind: Any, array: Any, start: Any, lanes: int) -> Any:
    """For an intrinsic: a pointer to `lanes` of an array's elements, as one vector."""
    first = pointer_to(context, builder, kind, array, start, start.type(lanes))
    vector = ir.VectorType(context.get_data_type(kind.dtype), lanes)
    return builder.bitcast(first, vector.as_pointer())


@intrinsic(prefer_literal=True)
def _copy(typing: Any, out: Any, to: Any, data: Any, at: Any, count: Any) -> Any:
    """`memcpy`. The constant `_BLOCK` is copied with one load and one store, and without a call."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> None:
        ends = (out, given[0], given[1]), (data, given[2], given[3])
        if getattr(count, "literal_value", None) == _BLOCK:
            target, source = (vector_at(context, builder, *end, _BLOCK) for end in ends)
            builder.store(builder.load(source, align=1), target, align=1)
        else:
            target, source = (pointer_to(context, builder, *end, given[4]) for end in ends)
            cgutils.raw_memcpy(builder, target, source, given[4], 1)

    return types.void(out, types.int64, data, types.int64, count), emit


@njit(cache=True, forceinline=True)
def append(out: Bytes, size: int, data: Bytes, start: int, stop: int) -> int:
    """Copy `data[start:stop]` after the first `size` bytes of `out`, and give the new size.

    It may write over more of `out`: a short stretch is copied as one block, whatever its length.
    """
    if (stop - start <= _BLOCK) & (start + _BLOCK <= len(data)) & (size + _BLOCK <= len(out)):
        _copy(out, size, data, start, _BLOCK)
    else:
        _copy(out, size, data, start, stop - start)
    return size + stop - start


@njit(cache=True)
def with_room(out: Bytes, needed: int) -> Bytes:
    """Give `out`, or a longer copy of it if it has fewer than `needed` bytes."""
    if needed <= len(out):
        return out
    return np.concatenate((out, np.empty(needed, np.uint8)))
