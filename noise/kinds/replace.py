"""Kinds that put one character in the place of another."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import numpy as np
import pyarrow as pa
from numba import njit
from numpy.typing import NDArray

from noise.alphabets import Alphabets, alphabet_of, put_letter
from noise.buffers import (
    Buffers,
    Offsets,
    append,
    begins_character,
    buffers_of,
    decode,
    frozen,
    index,
    with_room,
    with_texts,
)
from noise.context import Context
from noise.draws import NEVER, Draws, below, draw, list_hits, threshold_of
from noise.flag_positions import room_for_flags
from noise.keyboards import neighbours
from noise.operation import Noised, Rate, WritesLetters
from noise.scripts import FIRST_HAN_ONLY_PLANE, alphabets_by_script_and_case

_MOST_GROWTH = 4


@dataclass(frozen=True)
class _Replace(WritesLetters):
    letters: str | None = None  # the language's letters; by default they follow from the texts

    replaces_digits: ClassVar[bool] = False

    @abstractmethod
    def choices(self, letters: str | None) -> Alphabets:
        """For each character, those that may replace it."""

    def apply(self, table: pa.Table, level: float, draws: Draws, context: Context) -> Noised:
        ids = frozen(table["id"], np.int64)
        before = buffers_of(table["text"])
        choices = self.choices(self.letters_written(context.letters))
        texts, replaced = _replace(before, ids, choices, draws.key, threshold_of(level))
        rate = Rate(replaced, _count(before, _letters_and(digits=self.replaces_digits)))
        return Noised(with_texts(table, texts), {self.rate: rate}, replaced)


@dataclass(frozen=True)
class Substitute(_Replace):
    """Each letter, with probability p, becomes another of its script and case."""

    kind = "substitute"
    version = 1
    rate = "substituted"

    def choices(self, letters: str | None) -> Alphabets:
        return alphabets_by_script_and_case(letters)


@dataclass(frozen=True)
class Keyboard(_Replace):
    """Each letter or digit, with probability p, becomes a neighbour on its language's keyboard."""

    kind = "keyboard"
    version = 1
    rate = "mistyped"
    replaces_digits = True

    def choices(self, letters: str | None) -> Alphabets:
        return neighbours(letters)


@njit(cache=True, nogil=True)
def _replace(
    texts: Buffers, ids: Offsets, choices: Alphabets, key: np.uint64, threshold: np.uint64
) -> tuple[Buffers, int]:
    """Give the new texts, and how many characters were replaced.

    There is one draw for each byte, and a character uses that of its first byte.
    """
    data, (of_point, firsts, letters) = texts.data, choices
    out = np.empty((texts.offsets[-1] - texts.offsets[0]) * 9 // 8, np.uint8)
    offsets, (flags, hits) = np.zeros(len(ids) + 1, np.int64), room_for_flags(texts)
    size = replaced = 0
    for row in range(len(ids)):
        first, stop, state = texts.offsets[row], texts.offsets[row + 1], draw(key, ids[row])
        out, copied = with_room(out, size + _MOST_GROWTH * (stop - first)), first
        for number in range(list_hits(state, stop - first, NEVER, threshold, flags, hits)):
            at, chance = first + hits[number], draw(state, hits[number])
            if not begins_character(data[index(at)]):
                continue
            point, width = decode(data, at)
            alphabet = alphabet_of(point, of_point)
            if alphabet < 0:
                continue
            begin, count = firsts[alphabet], firsts[alphabet + 1] - firsts[alphabet]
            choice = below(draw(chance, 0), count)
            size = append(out, size, data, copied, at)
            end = put_letter(out, size, letters[begin + choice])
            if decode(out, size)[0] == point:
                choice = (choice + 1 + below(draw(chance, 1), count - 1)) % count
                end = put_letter(out, size, letters[begin + choice])
            size, copied, replaced = end, at + width, replaced + 1
        offsets[row + 1] = size = append(out, size, data, copied, stop)
    return Buffers(out[:size], offsets), replaced


@cache
def _letters_and(*, digits: bool) -> NDArray[np.bool_]:
    """Mark the code points that the level speaks of. The last entry serves all higher points."""
    characters = np.arange(FIRST_HAN_ONLY_PLANE + 1, dtype=np.uint32).view("U1")
    return np.strings.isalpha(characters) | (digits & np.strings.isdecimal(characters))


@njit(cache=True, nogil=True)
def _count(texts: Buffers, marked: NDArray[np.bool_]) -> int:
    at, count = texts.offsets[0], 0
    while at < texts.offsets[-1]:
        point, width = decode(texts.data, at)
        count += marked[index(min(point, len(marked) - 1))]
        at += width
    return count
