"""Kinds that put one character in the place of another."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numba import njit

from noise.alphabets import Alphabets, put_letter
from noise.buffers import Buffers, Bytes, Offsets, buffers_of, decode, frozen, with_room, with_texts
from noise.context import Context
from noise.draws import Draws, below, draw, threshold_of
from noise.keyboards import neighbours
from noise.operation import Noised, Operation, Rate
from noise.scripts import alphabets_by_script_and_case

_MOST_GROWTH = 4


class _Replace(Operation):
    changes = "text"

    @abstractmethod
    def choices(self) -> Alphabets: ...

    def apply(self, table: pa.Table, level: float, draws: Draws, context: Context) -> Noised:
        ids = frozen(table["id"], np.int64)
        texts, eligible, replaced = _replace(
            buffers_of(table["text"]), ids, self.choices(), draws.key, threshold_of(level)
        )
        return Noised(with_texts(table, texts), {self.rate: Rate(replaced, eligible)})


@dataclass(frozen=True)
class Substitute(_Replace):
    """Each letter, with probability p, becomes another of its script and case."""

    kind = "substitute"
    version = 1
    rate = "substituted"

    def choices(self) -> Alphabets:
        return alphabets_by_script_and_case()


@dataclass(frozen=True)
class Keyboard(_Replace):
    """Each letter or digit on QWERTY or ЙЦУКЕН, with probability p, becomes a neighbouring key."""

    kind = "keyboard"
    version = 1
    rate = "mistyped"

    def choices(self) -> Alphabets:
        return neighbours()


@njit(cache=True, nogil=True)
def _replace(
    texts: Buffers, ids: Offsets, choices: Alphabets, key: np.uint64, threshold: np.uint64
) -> tuple[Buffers, int, int]:
    out = np.empty((texts.offsets[-1] - texts.offsets[0]) * 9 // 8, np.uint8)
    offsets = np.zeros(len(ids) + 1, np.int64)
    eligible = replaced = 0
    for row in range(len(ids)):
        text = texts.data[texts.offsets[row] : texts.offsets[row + 1]]
        out = with_room(out, offsets[row] + _MOST_GROWTH * len(text))
        size, seen, hits = _replace_in(
            text, out[offsets[row] :], choices, draw(key, ids[row]), threshold
        )
        offsets[row + 1] = offsets[row] + size
        eligible, replaced = eligible + seen, replaced + hits
    return Buffers(out[: offsets[-1]], offsets), eligible, replaced


@njit(cache=True)
def _replace_in(
    text: Bytes, out: Bytes, choices: Alphabets, state: np.uint64, threshold: np.uint64
) -> tuple[int, int, int]:
    of_point, starts, letters = choices
    at = size = eligible = replaced = 0
    while at < len(text):
        point, width = decode(text, at)
        alphabet = of_point[min(point, len(of_point) - 1)]
        chance = draw(state, at)
        eligible += alphabet >= 0
        if (alphabet >= 0) & ((chance >> np.uint64(32)) < threshold):
            first, count = starts[alphabet], starts[alphabet + 1] - starts[alphabet]
            choice = below(draw(chance, 0), count)
            if decode(letters[first + choice], 0)[0] == point:
                choice = (choice + 1 + below(draw(chance, 1), count - 1)) % count
            size = put_letter(out, size, letters, first + choice)
            replaced += 1
        else:
            out[size] = text[at]
            for step in range(1, width):
                out[size + step] = text[at + step]
            size += width
        at += width
    return size, eligible, replaced
