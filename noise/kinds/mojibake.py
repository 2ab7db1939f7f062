"""Text that was saved as UTF-8 and then read in the wrong encoding."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numba import njit
from numpy.typing import NDArray

from noise.alphabets import packed, put_letter
from noise.buffers import Buffers, Offsets, append, buffers_of, with_texts
from noise.context import Context
from noise.draws import Draws
from noise.operation import Noised, Operation, Rate

# The five bytes that the code page leaves out become control characters, as in a browser.
_WINDOWS_1252 = [bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256)]
_LETTERS = packed(np.empty(0, np.int16), [_WINDOWS_1252]).letters
_MOST_GROWTH = 3


@dataclass(frozen=True)
class Mojibake(Operation):
    """Each document, with probability p, has its UTF-8 read as Windows-1252. ASCII is unharmed."""

    kind = "mojibake"
    version = 1
    changes = "text"
    rate = "misdecoded"

    def apply(self, table: pa.Table, level: float, draws: Draws, context: Context) -> Noised:
        hit = draws.uniform(table["id"].to_numpy()) < level
        texts = _misdecode(buffers_of(table["text"]), hit, _LETTERS)
        return Noised(with_texts(table, texts), {self.rate: Rate(int(hit.sum()), len(table))})


@njit(cache=True, nogil=True)
def _misdecode(texts: Buffers, hit: NDArray[np.bool_], letters: Offsets) -> Buffers:
    out = np.empty(_MOST_GROWTH * (texts.offsets[-1] - texts.offsets[0]) + 4, np.uint8)
    offsets, size = np.zeros(len(hit) + 1, np.int64), 0
    for row in range(len(hit)):
        start, stop = texts.offsets[row], texts.offsets[row + 1]
        if hit[row]:
            for byte in texts.data[start:stop]:
                size = put_letter(out, size, letters[byte])
        else:
            size = append(out, size, texts.data, start, stop)
        offsets[row + 1] = size
    return Buffers(out[:size], offsets)
