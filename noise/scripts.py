"""Which script a letter belongs to, and the letters that a typo in that script inserts."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from noise.buffers import Bytes, Offsets


def _span(first: str, last: str) -> str:
    return "".join(map(chr, range(ord(first), ord(last) + 1)))


# Most of what Unicode files under these scripts is archaic or belongs to one language.
_EVERYDAY = {
    "LATIN": _span("a", "z"),
    "CYRILLIC": _span("а", "я"),
    "GREEK": _span("α", "ω"),
    "HEBREW": _span("א", "ת"),
    "ARABIC": _span("ء", "غ") + _span("ف", "ي"),
    "GEORGIAN": _span("ა", "ჰ"),
    "HIRAGANA": _span("ぁ", "ん"),
    "KATAKANA": _span("ァ", "ン"),
    "HANGUL": _span("가", "힣"),
    "CJK": _span("一", "龥"),
}
_LETTER_WORDS = ("LETTER", "SYLLAB", "IDEOGRAPH", "CHARACTER")
_FIRST_HAN_ONLY_PLANE = 0x20000


class Alphabets(NamedTuple):
    """Alphabet number `n` is `letters[starts[n]:starts[n + 1]]`. Number 0 is the default."""

    of_point: NDArray[np.int16]  # -1 for what is no letter; the last entry serves all higher points
    starts: Offsets
    letters: Bytes  # a row for each letter: its UTF-8 bytes, and in the fifth place their number


@cache
def alphabets_by_script() -> Alphabets:
    """A script is the first word of a letter's Unicode name. Latin is the default."""
    members: dict[str, list[int]] = defaultdict(list, LATIN=[])
    for point in range(_FIRST_HAN_ONLY_PLANE + 1):
        if unicodedata.category(chr(point)) in ("Ll", "Lu", "Lo"):
            name = unicodedata.name(chr(point), "")
            if any(word in name for word in _LETTER_WORDS):
                members[name.split()[0]].append(point)

    of_point = np.full(_FIRST_HAN_ONLY_PLANE + 1, -1, np.int16)
    alphabets = []
    for number, (script, points) in enumerate(members.items()):
        of_point[points] = number
        alphabets.append(_EVERYDAY.get(script) or sorted({chr(p).lower()[0] for p in points}))
    return _packed(of_point, alphabets)


def one_alphabet(letters: str) -> Alphabets:
    return _packed(np.full(1, -1, np.int16), [letters])


def _packed(of_point: NDArray[np.int16], alphabets: Sequence[Sequence[str]]) -> Alphabets:
    encoded = (letter.encode() for alphabet in alphabets for letter in alphabet)
    rows = bytearray().join(letter.ljust(4) + bytes([len(letter)]) for letter in encoded)
    starts = np.cumsum([0, *map(len, alphabets)], dtype=np.int64)
    return Alphabets(of_point, starts, np.frombuffer(rows, np.uint8).reshape(-1, 5))
