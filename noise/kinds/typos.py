from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numba import njit

from noise.alphabets import Alphabets, put_letter
from noise.buffers import Buffers, Bytes, Offsets, buffers_of, decode, frozen, with_room, with_texts
from noise.context import Context
from noise.draws import Draws, below, draw, threshold_of
from noise.operation import Noised, Operation, Rate
from noise.scripts import alphabets_by_script, one_alphabet

Thresholds = tuple[np.uint64, np.uint64]  # of deletion and of insertion

_HALF = np.uint64(32)
_LOW = np.uint64(2**32 - 1)
_MOST_GROWTH = 5  # one byte kept and a four-byte letter after it


@dataclass(frozen=True)
class Typos(Operation):
    """Each character is deleted with probability p, and followed by a letter with probability p.

    The two are independent. A character is a code point, and may be a space or a newline. The
    letter comes from the script of the nearest letter before it, or failing that, after it.
    """

    alphabet: str | None = None  # insert these characters instead

    kind = "typos"
    version = 1
    changes = "text"

    def __post_init__(self) -> None:
        if self.alphabet == "":
            raise ValueError("alphabet must hold at least one character")

    def asked(self, level: float) -> dict[str, float]:
        return {"deleted": level, "inserted": level}

    def apply(self, table: pa.Table, level: float, draws: Draws, context: Context) -> Noised:
        return _edit(table, draws, self.alphabet, **self.asked(level))


@dataclass(frozen=True)
class Insert(Typos):
    """Each character is followed by a letter with probability p."""

    kind = "insert"

    def asked(self, level: float) -> dict[str, float]:
        return {"inserted": level}


@dataclass(frozen=True)
class Delete(Operation):
    """Each character is deleted with probability p."""

    kind = "delete"
    rate = "deleted"
    version = 1
    changes = "text"

    def apply(self, table: pa.Table, level: float, draws: Draws, context: Context) -> Noised:
        return _edit(table, draws, " ", deleted=level)


def _edit(
    table: pa.Table, draws: Draws, alphabet: str | None, deleted: float = 0, inserted: float = 0
) -> Noised:
    alphabets = one_alphabet(alphabet) if alphabet else alphabets_by_script()
    ids, thresholds = frozen(table["id"], np.int64), (threshold_of(deleted), threshold_of(inserted))
    texts, characters, gone, new = _mistype(
        buffers_of(table["text"]), ids, alphabets, draws.key, thresholds
    )
    asked = (("deleted", deleted, gone), ("inserted", inserted, new))
    rates = {name: Rate(hits, characters) for name, level, hits in asked if level}
    return Noised(with_texts(table, texts), rates)


@njit(cache=True, nogil=True)
def _mistype(
    texts: Buffers, ids: Offsets, alphabets: Alphabets, key: np.uint64, thresholds: Thresholds
) -> tuple[Buffers, int, int, int]:
    out = np.empty((texts.offsets[-1] - texts.offsets[0]) * 9 // 8, np.uint8)
    offsets = np.zeros(len(ids) + 1, np.int64)
    characters = deleted = inserted = 0
    for row in range(len(ids)):
        text = texts.data[texts.offsets[row] : texts.offsets[row + 1]]
        out = with_room(out, offsets[row] + _MOST_GROWTH * len(text))
        size, seen, gone, new = _mistype_one(
            text, out[offsets[row] :], alphabets, draw(key, ids[row]), thresholds
        )
        offsets[row + 1] = offsets[row] + size
        characters, deleted, inserted = characters + seen, deleted + gone, inserted + new
    return Buffers(out[: offsets[-1]], offsets), characters, deleted, inserted


@njit(cache=True)
def _mistype_one(
    text: Bytes, out: Bytes, alphabets: Alphabets, state: np.uint64, thresholds: Thresholds
) -> tuple[int, int, int, int]:
    """One draw for each character: its low half decides deletion, and its high half insertion."""
    of_point, starts, letters = alphabets
    script = _first_script(text, alphabets)
    at = size = characters = deleted = inserted = 0
    while at < len(text):
        point, width = decode(text, at)
        own = of_point[min(point, len(of_point) - 1)]
        script = own if own >= 0 else script
        chance = draw(state, characters)

        # Always writing, and moving on only if the character stays, spares a mispredicted branch.
        out[size] = text[at]
        for step in range(1, width):
            out[size + step] = text[at + step]
        gone = int((chance & _LOW) < thresholds[0])
        size += width * (1 - gone)
        deleted += gone

        if (chance >> _HALF) < thresholds[1]:
            letter = starts[script] + below(draw(chance, 0), starts[script + 1] - starts[script])
            size = put_letter(out, size, letters, letter)
            inserted += 1
        at += width
        characters += 1
    return size, characters, deleted, inserted


@njit(cache=True)
def _first_script(text: Bytes, alphabets: Alphabets) -> int:
    at = 0
    while at < len(text):
        point, width = decode(text, at)
        script = alphabets.of_point[min(point, len(alphabets.of_point) - 1)]
        if script >= 0:
            return int(script)
        at += width
    return 0
