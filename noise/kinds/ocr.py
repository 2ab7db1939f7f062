from collections import defaultdict
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa
from numba import njit

from noise.alphabets import Alphabets, by_character, put_letter
from noise.buffers import Buffers, Bytes, Offsets, buffers_of, decode, frozen, with_room, with_texts
from noise.context import Context
from noise.draws import Draws, below, draw, threshold_of
from noise.operation import Noised, Operation, Rate

# Each member of a group passes for the others. The last two lines are Cyrillic.
_ALIKE = """
    o0 O0DQ l1I i1l il! S5 s5 B8 Z2 z2 G6C b6h g9q ec ao nu vy ft ji EF PR UV T7 A4 MN ., :; '`
    ип ин лп шщ цщ ьъ её ий ес ао гт дл вз б6 з3 о0 ч4
    ИП ИН ЛП ШЩ ЦЩ ЬЪ ЕЁ ИЙ ГТ ДЛ БВ З3 О0 Ч4
"""
_MERGED = {"rn": "m", "cl": "d", "vv": "w", "ri": "n", "li": "h", "lc": "k", "ii": "u"}
_ALSO_PARTED = {"ы": "ьі", "ю": "іо"}
_MOST_GROWTH = 4
_SPACE = ord(" ")


@dataclass(frozen=True)
class Ocr(Operation):
    """Each visible character is misread with probability p: as a look-alike, merged or split.

    A pair such as "rn" merges. Any other character becomes one of its look-alikes or has a space
    put after it, each as likely. One with no look-alike always gets the space.
    """

    kind = "ocr"
    version = 1
    changes = "text"
    rate = "misread"

    def apply(self, table: pa.Table, level: float, draws: Draws, context: Context) -> Noised:
        ids = frozen(table["id"], np.int64)
        texts, visible, misread = _scan(
            buffers_of(table["text"]), ids, *_shapes(), draws.key, threshold_of(level)
        )
        return Noised(with_texts(table, texts), {self.rate: Rate(misread, visible)})


@cache
def _shapes() -> tuple[Alphabets, Bytes]:
    """The look-alikes, and for each pair of bytes the letter that they merge into, or 0."""
    alike: dict[str, set[str]] = defaultdict(set)
    for group in _ALIKE.split():
        for character in group:
            alike[character] |= set(group) - {character}
    merged = np.zeros((256, 256), np.uint8)
    for pair, letter in _MERGED.items():
        merged[tuple(pair.encode())] = ord(letter)
        alike[letter].add(pair)
    for letter, pair in _ALSO_PARTED.items():
        alike[letter].add(pair)
    return by_character({character: sorted(each) for character, each in alike.items()}), merged


@njit(cache=True, nogil=True)
def _scan(
    texts: Buffers,
    ids: Offsets,
    alike: Alphabets,
    merged: Bytes,
    key: np.uint64,
    threshold: np.uint64,
) -> tuple[Buffers, int, int]:
    out = np.empty((texts.offsets[-1] - texts.offsets[0]) * 9 // 8, np.uint8)
    offsets = np.zeros(len(ids) + 1, np.int64)
    visible = misread = 0
    for row in range(len(ids)):
        text = texts.data[texts.offsets[row] : texts.offsets[row + 1]]
        out = with_room(out, offsets[row] + _MOST_GROWTH * len(text))
        size, seen, hits = _scan_one(
            text, out[offsets[row] :], alike, merged, draw(key, ids[row]), threshold
        )
        offsets[row + 1] = offsets[row] + size
        visible, misread = visible + seen, misread + hits
    return Buffers(out[: offsets[-1]], offsets), visible, misread


@njit(cache=True)
def _scan_one(
    text: Bytes, out: Bytes, alike: Alphabets, merged: Bytes, state: np.uint64, threshold: np.uint64
) -> tuple[int, int, int]:
    of_point, starts, letters = alike
    at = size = visible = misread = 0
    while at < len(text):
        point, width = decode(text, at)
        chance = draw(state, at)
        out[size] = text[at]
        for step in range(1, width):
            out[size + step] = text[at + step]
        at, size, visible = at + width, size + width, visible + (point > _SPACE)
        if (point > _SPACE) & ((chance >> np.uint64(32)) < threshold):
            misread += 1
            group = of_point[min(point, len(of_point) - 1)]
            count = starts[group + 1] - starts[group] if group >= 0 else 0
            choice = below(draw(chance, 0), count + 1)
            if at < len(text) and merged[text[at - 1], text[at]]:
                out[size - 1], at = merged[text[at - 1], text[at]], at + 1
            elif choice < count:
                size = put_letter(out, size - width, letters, starts[group] + choice)
            else:
                out[size], size = _SPACE, size + 1
    return size, visible, misread
