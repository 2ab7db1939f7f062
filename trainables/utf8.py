"""Arrow's strings as bytes that a compiled kernel can walk."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trainables.kernels import njit

Bytes = NDArray[np.uint8]
Indices = NDArray[np.int64]


def buffers_of(strings: pa.Array) -> tuple[Bytes, Indices]:
    """String `n` of a `large_string` array is `data[offsets[n]:offsets[n + 1]]`."""
    _, offsets, data = strings.buffers()
    data = np.frombuffer(data or b"", np.uint8)
    offsets = np.frombuffer(offsets, np.int64, len(strings) + 1, strings.offset * 8)
    data.flags.writeable = offsets.flags.writeable = False  # or numba compiles for both cases
    return data, offsets


@njit(cache=True)
def decode(data: Bytes, at: np.uint64) -> tuple[np.uint64, np.uint64]:
    """Give the code point at byte `at`, and its width in bytes. Unsigned indices are faster."""
    lead = np.uint64(data[at])
    if lead < np.uint64(0x80):
        return lead, np.uint64(1)
    width = 2 if lead < np.uint64(0xE0) else 3 if lead < np.uint64(0xF0) else 4
    point = lead & np.uint64(0x7F >> width)
    for step in range(1, width):
        point = (point << np.uint64(6)) | (data[at + np.uint64(step)] & np.uint64(0x3F))
    return point, np.uint64(width)
