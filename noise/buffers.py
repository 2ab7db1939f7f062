"""Arrow strings as the flat arrays that kernels read and write, and UTF-8 within them."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit
from numpy.typing import ArrayLike, DTypeLike, NDArray

Bytes = NDArray[np.uint8]
Offsets = NDArray[np.int64]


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
    for name, values in columns.items():
        table = table.set_column(table.column_names.index(name), name, values)
    return table


@njit(cache=True, inline="always")
def decode(data: Bytes, at: int) -> tuple[int, int]:
    """The code point that starts at byte `at` of valid UTF-8, and its width in bytes."""
    lead = int(np.int64(data[at]))
    if lead < 0x80:
        return lead, 1
    width = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    point = lead & (0x7F >> width)
    for step in range(1, width):
        point = (point << 6) | (int(np.int64(data[at + step])) & 0x3F)
    return point, width


@njit(cache=True, inline="always")
def width_at(data: Bytes, at: int) -> int:
    lead = data[at]
    return 1 if lead < 0x80 else 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4


@njit(cache=True)
def append(out: Bytes, size: int, data: Bytes, start: int, stop: int) -> int:
    """Copy `data[start:stop]` after the first `size` bytes of `out`, and give the new size."""
    source, target = data[start:stop], out[size : size + stop - start]
    for at in range(len(source)):
        target[at] = source[at]
    return size + len(source)


@njit(cache=True)
def with_room(out: Bytes, needed: int) -> Bytes:
    if needed <= len(out):
        return out
    return np.concatenate((out, np.empty(needed, np.uint8)))
