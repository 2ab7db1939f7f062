"""The part that each Unicode character plays in a token."""

import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

BREAK = 0  # spaces, and punctuation unless it is asked for
LETTER = 1  # letters, digits and "_": a run of them is a token
ALONE = 2  # emoji, and letters of scripts that are written without spaces: each is a token
MARK = 3  # accents and vowel signs, which stay with what they follow

_UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
_TABLED = 0x20000
_LAST_HAN = 0x3FFFF


class Characters(NamedTuple):
    """Tables that give each code point's role in a token, and its lower case."""

    roles: NDArray[np.uint8]  # by code point; the last entry serves all higher ones
    lower: NDArray[np.uint32]


@cache
def characters(punctuation: bool = False) -> Characters:
    """Build the tables. With `punctuation`, each punctuation mark is a token of its own."""
    roles = np.full(_LAST_HAN + 2, ALONE, np.uint8)
    roles[:_TABLED] = [_role(chr(point), punctuation) for point in range(_TABLED)]
    roles[-1] = BREAK
    lower = np.arange(len(roles), dtype=np.uint32)
    letters = np.flatnonzero(roles == LETTER)
    lower[letters] = [ord(chr(point).lower()[0]) for point in letters.tolist()]
    lower[ord("ς")] = ord("σ")  # one capital for both
    return Characters(roles, lower)


def _role(character: str, punctuation: bool) -> int:
    category = unicodedata.category(character)
    if category == "Lo" and unicodedata.name(character, "").startswith(_UNSPACED):
        return ALONE
    if category[0] in "LN" or character == "_":
        return LETTER
    if category[0] == "M":
        return BREAK if "VARIATION SELECTOR" in unicodedata.name(character, "") else MARK
    return ALONE if category == "So" or (punctuation and category[0] in "PS") else BREAK
