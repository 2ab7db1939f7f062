"""Text that was saved as UTF-8 and then read in the wrong encoding."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from noise.alphabets import packed, put_letter
from noise.buffers import Buffers, Offsets, append, buffers_of, with_texts
from noise.context import Context
from noise.draws import Draws
from noise.kernels import njit
from noise.operation import Noised, Operation, Rate

# The five bytes that the code page leaves out become control characters, as in a browser.
_WINDOWS_1252 = [bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256)]
_LETTERS = packed(np.empty(0, np.int16), [_WINDOWS_1252]).letters
_MOST_GROWTH = 3
_FIRST_LEAD_BYTE = 0xC0  # of a character that is not ASCII


@dataclass(frozen=True)
class Mojibake(Operation):
    """Each document, with probability p, has its UTF-8 read as Windows-1252. ASCII is unharmed."""

    kind = "mojibake"
    version = 1
    changes = "text"
    rate = "misdecoded"

    def apply(self, table: pa.Table, level: float, draws: Draws, context: Context) -> Noised:
        hit = draws.uniform(table["id"].to_numpy()) < level
        texts, harmed = _misdecode(buffers_of(table["text"]), hit, _LETTERS)
        rate = Rate(int(np.count_nonzero(harmed)), len(table))
        return Noised(with_texts(table, texts), {self.rate: rate}, int(harmed.sum()))


@njit(cache=True, nogil=True)
def _misdecode(texts: Buffers, hit: NDArray[np.bool_], letters: Offsets) -> tuple[Buffers, Offsets]:
    """Give the new texts, and how many characters of each were harmed."""
    out = np.empty(_MOST_GROWTH * (texts.offsets[-1] - texts.offsets[0]) + 4, np.uint8)
    offsets, size = np.zeros(len(hit) + 1, np.int64), 0
    harmed = np.zeros(len(hit), np.int64)
    for row in range(len(hit)):
        start, stop = texts.offsets[row], texts.offsets[row + 1]
        if hit[row]:
            for byte in texts.data[start:stop]:
                size = put_letter(out, size, letters[byte])
                harmed[row] += byte >= _FIRST_LEAD_BYTE
        else:
            size = append(out, size, texts.data, start, stop)
        offsets[row + 1] = size
    return Buffers(out[:size], offsets), harmed
