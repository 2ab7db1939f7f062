"""Which script a letter belongs to, and the letters that a typo in that script inserts."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib import resources

import numpy as np

from noise.alphabets import Alphabets, packed


def _span(first: str, last: str) -> str:
    return "".join(map(chr, range(ord(first), ord(last) + 1)))


# Most of what Unicode files under these scripts is archaic or belongs to one language.
DEFAULT_LETTERS = {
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
_LETTER_WORDS = ("LETTER", "SYLLAB", "IDEOGRAPH", "CHARACTER", "SEONG")  # the last is for jamo
_FIRST_HAN_ONLY_PLANE = 0x20000


@cache
def script_of(character: str) -> str | None:
    """Give a letter's script, the first word of its Unicode name. None for a non-letter."""
    if unicodedata.category(character) in ("Ll", "Lu", "Lo"):
        name = unicodedata.name(character, "")
        if any(word in name for word in _LETTER_WORDS):
            return name.split()[0]
    return None


def check_letters(letters: str | None) -> None:
    """Raise `ValueError` unless the parameter `letters` is unset or holds only letters."""
    if letters == "":
        raise ValueError("letters must hold at least one letter")
    for character in letters or "":
        if not script_of(character):
            raise ValueError(f'letters holds "{character}", which is not a letter')


def is_allowed(written: str, letters: str | None) -> bool:
    """Whether noise may write this. `letters` restricts only the scripts that it has letters of."""
    chosen = by_script(letters)
    return all(x in chosen.get(script_of(x), x) for x in written.lower())


@lru_cache(maxsize=64)
def alphabets_by_script(letters: str | None = None) -> Alphabets:
    """For each letter, the lower-case letters of its script. Alphabet 0, the default, is Latin."""
    of_point = np.full(_FIRST_HAN_ONLY_PLANE + 1, -1, np.int16)
    for number, points in enumerate(_points_by_script().values()):
        of_point[points] = number
    return packed(of_point, [letters_for(script, letters) for script in _points_by_script()])


@lru_cache(maxsize=64)
def alphabets_by_script_and_case(letters: str | None = None) -> Alphabets:
    """For each letter, the letters of its script that have its case."""
    of_point = np.full(_FIRST_HAN_ONLY_PLANE + 1, -1, np.int16)
    alphabets: list[list[str]] = []
    for script, points in _points_by_script().items():
        capitals = [point for point in points if chr(point).isupper()]
        for members, cased in ((points, str.lower), (capitals, str.upper)):
            alphabet = sorted({cased(letter)[0] for letter in letters_for(script, letters)})
            if "I" in alphabet and "ı" in (letters or ""):  # the Turkish capital of i
                alphabet.append("İ")
            if members and len(alphabet) > 1:
                of_point[members] = len(alphabets)
                alphabets.append(alphabet)
    return packed(of_point, alphabets)


def one_alphabet(letters: str) -> Alphabets:
    """The same letters, whatever the script of the text."""
    return packed(np.full(1, -1, np.int16), [letters])


def letters_for(script: str, letters: str | None) -> Sequence[str]:
    """Give those of `letters` that are of this script, or else the script's default ones."""
    chosen = by_script(letters).get(script) or DEFAULT_LETTERS.get(script)
    return chosen or sorted({chr(point).lower()[0] for point in _points_by_script()[script]})


def table_lines(name: str) -> list[str]:
    """Read one of the tables that `tables/derive.py` makes."""
    return resources.files("noise").joinpath(f"tables/{name}.txt").read_text("utf-8").splitlines()


@cache
def languages() -> dict[str, str]:
    """Give the letters of each known language, by its code."""
    return dict(line.split() for line in table_lines("alphabets"))


@lru_cache(maxsize=512)
def by_script(letters: str | None) -> dict[str | None, str]:
    """Sort letters into their scripts, in lower case."""
    found: dict[str | None, str] = defaultdict(str)
    for letter in sorted({letter.lower()[0] for letter in letters or ""}):
        found[script_of(letter)] += letter
    return dict(found)


@cache
def _points_by_script() -> dict[str, list[int]]:
    points: dict[str, list[int]] = defaultdict(list, LATIN=[])
    for point in range(_FIRST_HAN_ONLY_PLANE + 1):
        if script := script_of.__wrapped__(chr(point)):  # most of these are never asked again
            points[script].append(point)
    return points
