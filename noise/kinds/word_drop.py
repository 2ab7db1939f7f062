"""Single words go missing."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from noise.buffers import Buffers, Offsets, append, buffers_of, frozen
from noise.context import Context
from noise.draws import Draws, draw, uniform
from noise.kernels import njit
from noise.operation import Noised, Operation, Rate, resized
from noise.words import find_words, room_for_words


@dataclass(frozen=True)
class WordDrop(Operation):
    """Each word is dropped with probability p, with the white space after it."""

    kind = "word-drop"
    version = 1
    changes = "text"
    rate = "words_dropped"

    def apply(self, table: pa.Table, level: float, draws: Draws, context: Context) -> Noised:
        ids = frozen(table["id"], np.int64)
        texts, words, dropped = _drop(buffers_of(table["text"]), ids, draws.key, level)
        return resized(table, texts, {self.rate: Rate(dropped, words)})


@njit(cache=True, nogil=True)
def _drop(texts: Buffers, ids: Offsets, key: np.uint64, level: float) -> tuple[Buffers, int, int]:
    out = np.empty(texts.offsets[-1] - texts.offsets[0], np.uint8)
    offsets, spans = np.zeros(len(ids) + 1, np.int64), room_for_words(texts)
    size = words = dropped = 0
    for row in range(len(ids)):
        at, stop = texts.offsets[row], texts.offsets[row + 1]
        state, count = draw(key, ids[row]), find_words(texts.data, at, stop, spans)
        for word in range(count):
            if uniform(state, word) < level:
                size = append(out, size, texts.data, at, spans[word, 0])
                at = spans[word + 1, 0] if word + 1 < count else stop
                dropped += 1
        size = append(out, size, texts.data, at, stop)
        offsets[row + 1], words = size, words + count
    return Buffers(out[:size], offsets), words, dropped
