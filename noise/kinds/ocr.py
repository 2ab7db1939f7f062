"""The mistakes of optical character recognition."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
import pyarrow as pa

from noise.alphabets import Alphabets, alphabet_of, by_character, put_letter
from noise.buffers import (
    Buffers,
    Bytes,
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
from noise.kernels import njit
from noise.operation import Noised, Rate, WritesLetters
from noise.scripts import is_allowed, letters_for, script_of, table_lines

# Each member of a group can be misread as the others. The last two lines are Cyrillic.
_ALIKE = """
    o0 O0DQ l1I i1l il! S5 s5 B8 Z2 z2 G6C b6h g9q ec ao nu vy ft ji EF PR UV T7 A4 MN ., :; '`
    ип ин лп шщ цщ ьъ её ий ес ао гт дл вз б6 з3 о0 ч4
    ИП ИН ЛП ШЩ ЦЩ ЬЪ ЕЁ ИЙ ГТ ДЛ БВ З3 О0 Ч4
"""
_MERGED = {"rn": "m", "cl": "d", "vv": "w", "ri": "n", "li": "h", "lc": "k", "ii": "u"}
_SPLIT = {"ы": "ьі", "ю": "іо"}
# Other languages add these, and the letters of `tables/look_alikes.txt`.
_PUNCTUATION = "，、。 ：； ！! “”‘’ 《〈 》〉 （〔 ）〕 「『 」』 ।| ،, ؛; ؟?"
_NEAREST = 3  # of a letter's look-alikes that its language has
_FIRST_UNSPLIT, _BEYOND_UNICODE = 0x530, 0x110000
_MOST_GROWTH = 4
_SPACE, _A, _Z = b" az"
_CYRILLIC_BYTE = 0xD0  # this byte or the next begins each of the common Cyrillic letters


@dataclass(frozen=True)
class Ocr(WritesLetters):
    """Each visible character is misread with probability p: as a look-alike, merged or split.

    A pair such as "rn" merges. Any other character becomes one of its look-alikes or has a space
    put after it, each as likely. One with no look-alike always gets the space. Scripts other than
    Latin, Greek and Cyrillic get only look-alikes, since a space would leave their letters right.
    """

    letters: str | None = None  # the language's letters; by default they follow from the texts

    kind = "ocr"
    version = 2
    rate = "misread"

    def apply(self, table: pa.Table, level: float, draws: Draws, context: Context) -> Noised:
        ids = frozen(table["id"], np.int64)
        letters = self.letters_written(context.letters)
        texts, visible, misread = _misread(
            buffers_of(table["text"]),
            ids,
            *_look_alikes(letters, "LATIN"),
            _look_alikes(letters, "CYRILLIC")[0],
            _FIRST_UNSPLIT if letters else _BEYOND_UNICODE,
            draws.key,
            threshold_of(level),
        )
        return Noised(with_texts(table, texts), {self.rate: Rate(misread, visible)}, misread)


@lru_cache(maxsize=64)
def _look_alikes(letters: str | None, script: str) -> tuple[Alphabets, Bytes]:
    """The look-alikes, and for each pair of bytes the letter that they merge into, or 0.

    A digit or a sign is misread only as letters of this script: 0 as "O" or as Cyrillic "О".
    """
    alike: dict[str, set[str]] = defaultdict(set)
    for group in _ALIKE.split():
        for character in group:
            scripts = (None, script_of(character) or script)
            alike[character] |= {x for x in group if x != character and script_of(x) in scripts}
    merged = np.zeros((256, 256), np.uint8)
    for pair, letter in _MERGED.items():
        merged[tuple(pair.encode())] = ord(letter) if is_allowed(letter, letters) else 0
        alike[letter].add(pair)
    for letter, pair in _SPLIT.items():
        if "і" in (letters or ""):
            alike[letter].add(pair)
    allowed = {x: sorted(y for y in each if is_allowed(y, letters)) for x, each in alike.items()}
    if letters:
        allowed |= {x: each for x, each in _of_language(letters) if not allowed.get(x)}
    return by_character(allowed), merged


def _of_language(letters: str) -> Iterator[tuple[str, list[str]]]:
    """Give the look-alikes of each character beyond ASCII, among those that may be written."""
    written = cache(lambda script: set(letters_for(script, letters)))
    for line in table_lines("look_alikes"):
        character, (near, _, spare) = line[0], line[1:].partition(" ")
        if script := script_of(character):
            near, spare = (
                "".join(x for x in y if x.lower()[0] in written(script)) for y in (near, spare)
            )
        if not character.isascii():
            yield character, list(near[:_NEAREST] or spare[:1])
    for group in _PUNCTUATION.split():
        yield from ((x, sorted({*group} - {x})) for x in group if not x.isascii())
    yield "ー", ["—"]  # and not the other way, since a dash is not Japanese


@njit(cache=True, nogil=True)
def _misread(
    texts: Buffers,
    ids: Offsets,
    alike: Alphabets,
    merged: Bytes,
    alike_in_cyrillic: Alphabets,
    first_unsplit: int,
    key: np.uint64,
    threshold: np.uint64,
) -> tuple[Buffers, int, int]:
    """Give the new texts, and how many characters were visible and were misread.

    A character uses the draw of its first byte. A merged pair counts as one character.
    """
    data = texts.data
    out = np.empty((texts.offsets[-1] - texts.offsets[0]) * 9 // 8, np.uint8)
    offsets, (flags, hits) = np.zeros(len(ids) + 1, np.int64), room_for_flags(texts)
    size = visible = misread = 0
    for row in range(len(ids)):
        first, stop, state = texts.offsets[row], texts.offsets[row + 1], draw(key, ids[row])
        lead = 0  # of Cyrillic letters over Latin ones
        for at in range(first, stop):
            byte = data[index(at)]
            visible += _is_visible(byte)
            lead += int(byte & 0xFE == _CYRILLIC_BYTE) - int(_A <= byte | _SPACE <= _Z)
        of_point, firsts, letters = alike_in_cyrillic if lead > 0 else alike
        out, copied = with_room(out, size + _MOST_GROWTH * (stop - first)), first
        for number in range(list_hits(state, stop - first, NEVER, threshold, flags, hits)):
            at = first + hits[number]
            if at < copied or not _is_visible(data[index(at)]):
                continue
            point, width = decode(data, at)
            group = alphabet_of(point, of_point)
            count = firsts[group + 1] - firsts[group] if group >= 0 else 0
            ways = count + 1 if point < first_unsplit else count
            if ways == 0:
                continue
            choice = below(draw(draw(state, hits[number]), 0), ways)
            size, copied = append(out, size, data, copied, at + width), at + width
            if copied < stop and merged[data[at], data[copied]]:
                out[size - 1] = merged[data[at], data[copied]]
                copied, visible = copied + 1, visible - 1
            elif choice < count:
                size = put_letter(out, size - width, letters[firsts[group] + choice])
            else:
                out[size], size = _SPACE, size + 1
            misread += 1
        offsets[row + 1] = size = append(out, size, data, copied, stop)
    return Buffers(out[:size], offsets), visible, misread


@njit(cache=True, forceinline=True)
def _is_visible(byte: int) -> bool:
    return (byte > _SPACE) & begins_character(byte)
