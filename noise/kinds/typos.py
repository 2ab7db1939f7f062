"""Typos: characters are deleted, and letters are inserted."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from noise.alphabets import Alphabets, alphabet_of, put_letter
from noise.buffers import (
    Buffers,
    Bytes,
    Offsets,
    append,
    buffers_of,
    decode,
    frozen,
    index,
    with_room,
    with_texts,
)
from noise.context import Context
from noise.draws import HALF, LOW, Draws, below, draw, list_hits, threshold_of
from noise.flag_positions import character_starts, room_for_flags
from noise.kernels import njit
from noise.operation import Noised, Operation, Rate, WritesLetters
from noise.scripts import alphabets_by_script, one_alphabet

Thresholds = tuple[np.uint64, np.uint64]  # of deletion and of insertion

_MOST_GROWTH = 5  # one byte kept and a four-byte letter after it


@dataclass(frozen=True)
class Typos(WritesLetters):
    """Each character is deleted with probability p, and followed by a letter with probability p.

    The two are independent. A character is a code point, and may be a space or a newline. The
    letter comes from the script of the nearest letter before it, or failing that, after it.
    """

    alphabet: str | None = None  # insert these characters instead
    letters: str | None = None  # the language's letters; by default they follow from the texts

    kind = "typos"
    version = 1

    def __post_init__(self) -> None:
        if self.alphabet == "":
            raise ValueError("alphabet must hold at least one character")
        if self.alphabet and self.letters:
            raise ValueError("give alphabet or letters, not both")
        super().__post_init__()

    def letters_written(self, found: str | None) -> str | None:
        return None if self.alphabet else super().letters_written(found)

    def asked_rates(self, level: float) -> dict[str, float]:
        return {"deleted": level, "inserted": level}

    def apply(self, table: pa.Table, level: float, draws: Draws, context: Context) -> Noised:
        letters = self.letters_written(context.letters)
        alphabets = one_alphabet(self.alphabet) if self.alphabet else alphabets_by_script(letters)
        return _edit(table, draws, alphabets, **self.asked_rates(level))


@dataclass(frozen=True)
class Insert(Typos):
    """Each character is followed by a letter with probability p."""

    kind = "insert"

    def asked_rates(self, level: float) -> dict[str, float]:
        return {"inserted": level}


@dataclass(frozen=True)
class Delete(Operation):
    """Each character is deleted with probability p."""

    kind = "delete"
    rate = "deleted"
    version = 1
    changes = "text"

    def apply(self, table: pa.Table, level: float, draws: Draws, context: Context) -> Noised:
        return _edit(table, draws, one_alphabet(" "), deleted=level)


def _edit(
    table: pa.Table, draws: Draws, alphabets: Alphabets, deleted: float = 0, inserted: float = 0
) -> Noised:
    ids, thresholds = frozen(table["id"], np.int64), (threshold_of(deleted), threshold_of(inserted))
    texts, characters, gone, new, edits = _mistype(
        buffers_of(table["text"]), ids, alphabets, draws.key, thresholds
    )
    asked = (("deleted", deleted, gone), ("inserted", inserted, new))
    rates = {name: Rate(hits, characters) for name, level, hits in asked if level}
    return Noised(with_texts(table, texts), rates, edits)


@njit(cache=True, nogil=True)
def _mistype(
    texts: Buffers, ids: Offsets, alphabets: Alphabets, key: np.uint64, thresholds: Thresholds
) -> tuple[Buffers, int, int, int, int]:
    """One draw for each character: its low half decides deletion, and its high half insertion."""
    data, (of_point, firsts, letters) = texts.data, alphabets
    out = np.empty((texts.offsets[-1] - texts.offsets[0]) * 9 // 8, np.uint8)
    offsets = np.zeros(len(ids) + 1, np.int64)
    (flags, starts), (_, hits) = room_for_flags(texts), room_for_flags(texts)
    has_scripts = len(firsts) > 2
    size = characters = deleted = inserted = edits = 0
    for row in range(len(ids)):
        first, stop, state = texts.offsets[row], texts.offsets[row + 1], draw(key, ids[row])
        out = with_room(out, size + _MOST_GROWTH * (stop - first))
        count = character_starts(data, first, stop, flags, starts)
        script = _first_script(data[first:stop], alphabets) if has_scripts else 0
        copied, seen, may_change_script = first, -1, has_scripts and count < stop - first
        for number in range(list_hits(state, count, thresholds[0], thresholds[1], flags, hits)):
            hit = hits[number]
            chance = draw(state, hit)
            gone, new = int((chance & LOW) < thresholds[0]), int((chance >> HALF) < thresholds[1])
            size = append(out, size, data, copied, first + starts[index(hit + 1 - gone)])
            for earlier in range(hit, seen if may_change_script else hit, -1):
                point, _ = decode(data, first + starts[index(earlier)])
                own = alphabet_of(point, of_point)
                if own >= 0:
                    script = own
                    break
            # The letter is always written, and kept only if it is due. This avoids a branch.
            begin, end = firsts[index(script)], firsts[index(script + 1)]
            letter = letters[index(begin + below(draw(chance, 0), end - begin))]
            size += new * (put_letter(out, size, letter) - size)
            copied, seen = first + starts[index(hit + 1)], hit
            deleted, inserted, edits = deleted + gone, inserted + new, edits + 1
        offsets[row + 1] = size = append(out, size, data, copied, stop)
        characters += count
    return Buffers(out[:size], offsets), characters, deleted, inserted, edits


@njit(cache=True)
def _first_script(text: Bytes, alphabets: Alphabets) -> int:
    at = 0
    while at < len(text):
        point, width = decode(text, at)
        script = alphabet_of(point, alphabets.of_point)
        if script >= 0:
            return script
        at += width
    return 0
