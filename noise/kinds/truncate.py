"""Documents lose their last words."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from noise.buffers import Buffers, Offsets, append, buffers_of, frozen
from noise.context import Context
from noise.draws import Draws, draw, share_of, uniform
from noise.kernels import njit
from noise.operation import Noised, Operation, Rate, resized
from noise.words import find_words, room_for_words


@dataclass(frozen=True)
class Truncate(Operation):
    """Each document, with probability p, loses the last p of its words."""

    kind = "truncate"
    version = 1
    changes = "text"

    def asked_rates(self, level: float) -> dict[str, float]:
        return {"truncated": level, "words_lost": level**2}

    def apply(self, table: pa.Table, level: float, draws: Draws, context: Context) -> Noised:
        ids = frozen(table["id"], np.int64)
        texts, words, lost = _truncate(buffers_of(table["text"]), ids, draws.key, level)
        rates = {
            "truncated": Rate(int(np.count_nonzero(lost)), len(table)),
            "words_lost": Rate(int(lost.sum()), int(words.sum())),
        }
        return resized(table, texts, rates)


@njit(cache=True, nogil=True)
def _truncate(
    texts: Buffers, ids: Offsets, key: np.uint64, level: float
) -> tuple[Buffers, Offsets, Offsets]:
    out = np.empty(texts.offsets[-1] - texts.offsets[0], np.uint8)
    offsets = np.zeros(len(ids) + 1, np.int64)
    words, lost = np.zeros(len(ids), np.int64), np.zeros(len(ids), np.int64)
    spans = room_for_words(texts)
    for row in range(len(ids)):
        start, stop = texts.offsets[row], texts.offsets[row + 1]
        state = draw(key, ids[row])
        words[row] = find_words(texts.data, start, stop, spans)
        if uniform(state, 0) < level:
            lost[row] = share_of(words[row], level, uniform(state, 1))
        if lost[row]:
            kept = words[row] - lost[row]
            stop = spans[kept - 1, 1] if kept else start
        offsets[row + 1] = append(out, offsets[row], texts.data, start, stop)
    return Buffers(out[: offsets[-1]], offsets), words, lost
