"""Which script a letter belongs to, and the letters that a typo in that script inserts."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from noise.alphabets import Alphabets, packed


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


@cache
def alphabets_by_script() -> Alphabets:
    """Each letter's script, in lower case. Number 0, the default, is Latin."""
    of_point = np.full(_FIRST_HAN_ONLY_PLANE + 1, -1, np.int16)
    for number, (points, _) in enumerate(_scripts()):
        of_point[points] = number
    return packed(of_point, [letters for _, letters in _scripts()])


@cache
def alphabets_by_script_and_case() -> Alphabets:
    of_point = np.full(_FIRST_HAN_ONLY_PLANE + 1, -1, np.int16)
    alphabets: list[list[str]] = []
    for points, letters in _scripts():
        capitals = [point for point in points if chr(point).isupper()]
        for members, cased in ((points, str.lower), (capitals, str.upper)):
            if members and len(letters) > 1:
                of_point[members] = len(alphabets)
                alphabets.append(sorted({cased(letter)[0] for letter in letters}))
    return packed(of_point, alphabets)


def one_alphabet(letters: str) -> Alphabets:
    return packed(np.full(1, -1, np.int16), [letters])


@cache
def _scripts() -> list[tuple[list[int], Sequence[str]]]:
    """The code points and the letters of each. A script is the first word of a Unicode name."""
    members: dict[str, list[int]] = defaultdict(list, LATIN=[])
    for point in range(_FIRST_HAN_ONLY_PLANE + 1):
        if unicodedata.category(chr(point)) in ("Ll", "Lu", "Lo"):
            name = unicodedata.name(chr(point), "")
            if any(word in name for word in _LETTER_WORDS):
                members[name.split()[0]].append(point)
    return [
        (points, _EVERYDAY.get(script) or sorted({chr(p).lower()[0] for p in points}))
        for script, points in members.items()
    ]
