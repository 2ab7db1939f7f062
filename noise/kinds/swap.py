from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numba import njit

from noise.buffers import Buffers, Bytes, Offsets, append, buffers_of, frozen, width_at, with_texts
from noise.context import Context
from noise.draws import Draws, draw, threshold_of
from noise.operation import Noised, Operation, Rate


@dataclass(frozen=True)
class Swap(Operation):
    """Each character, with probability p, changes places with a neighbour.

    A text is dealt into pairs, from its first or its second character, and each pair has one draw.
    So no character moves twice, and the share that moves is p up to level 1.
    """

    kind = "swap"
    version = 1
    changes = "text"
    rate = "swapped"

    def apply(self, table: pa.Table, level: float, draws: Draws, context: Context) -> Noised:
        ids = frozen(table["id"], np.int64)
        texts, pairs, swapped = _swap(
            buffers_of(table["text"]), ids, draws.key, threshold_of(level)
        )
        return Noised(with_texts(table, texts), {self.rate: Rate(swapped, pairs)})


@njit(cache=True, nogil=True)
def _swap(
    texts: Buffers, ids: Offsets, key: np.uint64, threshold: np.uint64
) -> tuple[Buffers, int, int]:
    data = texts.data[texts.offsets[0] : texts.offsets[-1]]
    out, offsets = data.copy(), texts.offsets - texts.offsets[0]
    pairs = swapped = 0
    for row in range(len(ids)):
        span = slice(offsets[row], offsets[row + 1])
        seen, hits = _swap_in(data[span], out[span], draw(key, ids[row]), threshold)
        pairs, swapped = pairs + seen, swapped + hits
    return Buffers(out, offsets), pairs, swapped


@njit(cache=True)
def _swap_in(text: Bytes, out: Bytes, state: np.uint64, threshold: np.uint64) -> tuple[int, int]:
    pairs = swapped = 0
    at = width_at(text, 0) if len(text) and state & np.uint64(1) else 0
    while at < len(text):
        second = at + width_at(text, at)
        if second == len(text):
            break
        end = second + width_at(text, second)
        if (draw(state, pairs) >> np.uint64(32)) < threshold:
            append(out, append(out, at, text, second, end), text, at, second)
            swapped += 1
        at, pairs = end, pairs + 1
    return pairs, swapped
