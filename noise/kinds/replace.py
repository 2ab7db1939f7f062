"""Kinds that put one character in the place of another."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from noise.alphabets import Alphabets, alphabet_of, put_letter
from noise.buffers import (
    Buffers,
    Offsets,
    append,
    begins_character,
    buffers_of,
    characters_in,
    decode,
    frozen,
    index,
    with_room,
    with_texts,
)
from noise.context import Context
from noise.draws import NEVER, Draws, below, draw, list_hits, threshold_of
from noise.flag_positions import room_for_flags
from noise.kernels import njit
from noise.keyboards import neighbours
from noise.operation import Noised, Rate, WritesLetters
from noise.scripts import alphabets_by_script_and_case

_MOST_GROWTH = 4


@dataclass(frozen=True)
class _Replace(WritesLetters):
    letters: str | None = None  # the language's letters; by default they follow from the texts

    @abstractmethod
    def choices(self, letters: str | None) -> Alphabets:
        """For each character, those that may replace it."""

    def speaks_of(self, character: str) -> bool:
        """Whether the level speaks of this character, even if it cannot be replaced."""
        return character.isalpha()

    def apply(self, table: pa.Table, level: float, draws: Draws, context: Context) -> Noised:
        ids = frozen(table["id"], np.int64)
        choices = self.choices(self.letters_written(context.letters))
        texts, replaced = _replace(
            buffers_of(table["text"]), ids, choices, draws.key, threshold_of(level)
        )
        counts = characters_in(table["text"]).items()
        rate = Rate(replaced, sum(count for each, count in counts if self.speaks_of(each)))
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

    def choices(self, letters: str | None) -> Alphabets:
        return neighbours(letters)

    def speaks_of(self, character: str) -> bool:
        return character.isalpha() or character.isdecimal()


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
