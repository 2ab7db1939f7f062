"""Neighbouring characters change places."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from noise.buffers import (
    Buffers,
    Offsets,
    append,
    buffers_of,
    decode,
    frozen,
    with_texts,
)
from noise.context import Context
from noise.draws import NEVER, Draws, draw, list_hits, threshold_of
from noise.flag_positions import character_starts, room_for_flags
from noise.kernels import njit
from noise.operation import Noised, Operation, Rate


@dataclass(frozen=True)
class Swap(Operation):
    """Each character, with probability p, changes places with a neighbour.

    A text is dealt into pairs, from its first or its second character, and each pair has one draw.
    So no character moves twice. A pair of equal characters is not counted as swapped.
    """

    kind = "swap"
    version = 1
    changes = "text"
    rate = "swapped"

    def apply(self, table: pa.Table, level: float, draws: Draws, context: Context) -> Noised:
        ids = frozen(table["id"], np.int64)
        texts, characters, moved = _swap(
            buffers_of(table["text"]), ids, draws.key, threshold_of(level)
        )
        return Noised(with_texts(table, texts), {self.rate: Rate(moved, characters)}, moved)


@njit(cache=True, nogil=True)
def _swap(
    texts: Buffers, ids: Offsets, key: np.uint64, threshold: np.uint64
) -> tuple[Buffers, int, int]:
    data, out = texts.data, np.empty(texts.offsets[-1] - texts.offsets[0], np.uint8)
    (flags, starts), (_, hits) = room_for_flags(texts), room_for_flags(texts)
    size, copied, total, moved = 0, texts.offsets[0], 0, 0
    for row in range(len(ids)):
        first, state = texts.offsets[row], draw(key, ids[row])
        skipped = int(np.int64(state & np.uint64(1)))
        characters = character_starts(data, first, texts.offsets[row + 1], flags, starts)
        count = max(characters - skipped, 0) // 2
        found = list_hits(state, count, NEVER, threshold, flags, hits)
        for number in range(found):
            left = skipped + 2 * hits[number]
            at, middle = first + starts[left], first + starts[left + 1]
            end = first + starts[left + 2]
            size = append(out, size, data, copied, at)
            size = append(out, size, data, middle, end)
            size, copied = append(out, size, data, at, middle), end
            moved += 2 * (decode(data, at)[0] != decode(data, middle)[0])
        total += characters
    append(out, size, data, copied, texts.offsets[-1])
    return Buffers(out, texts.offsets - texts.offsets[0]), total, moved
