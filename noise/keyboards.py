"""Which keys are next to each other, on the keyboard of each language."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from unicodedata import normalize

from noise.alphabets import Alphabets, by_character
from noise.scripts import by_script, is_allowed, languages, script_of, table_lines

# Each row starts half a key to the right of the row above. `tables/keyboards.txt` has the others.
_ROWS = {
    "en": ("1234567890-=", "qwertyuiop[]", "asdfghjkl;'", "zxcvbnm,./"),
    "ru": ("1234567890-=", "йцукенгшщзхъ", "фывапролджэ", "ячсмитьбю."),
    "uk": ("1234567890-=", "йцукенгшщзхї", "фівапролджє", "ячсмитьбю."),
    "be": ("1234567890-=", "йцукенгшўзх'", "фывапролджэ", "ячсмітьбю."),
    "ko": ("1234567890-=", "ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔ[]", "ㅁㄴㅇㄹㅎㅗㅓㅏㅣ;'", "ㅋㅌㅊㅍㅠㅜㅡ,./"),
}
_AROUND = ((0, -1), (0, 1), (-1, 0), (-1, 1), (1, -1), (1, 0))
_DEAD_KEY = "·"

Near = dict[str, list[str]]


@lru_cache(maxsize=64)
def neighbours(letters: str | None = None) -> Alphabets:
    """Give each key's neighbours. A capital slips to a capital, and a digit only to a digit.

    `letters` chooses the layout of each script, and rules out other letters.
    """
    near: Near = {}
    for script in sorted({"CYRILLIC", "LATIN", *filter(None, by_script(letters))}):
        for rows in _layout(script, by_script(letters).get(script, "")):
            near = dict(_around(rows, script, letters)) | near
    near |= {x: ["1"] for x in "ёЁ"}  # its key stands apart, left of the digits
    jamo = {
        normalize("NFKD", key): each for key, each in near.items() if script_of(key) == "HANGUL"
    }
    for letter in {*(letters or ""), *(letters or "").upper()} - near.keys():
        # A letter with an accent is typed on the key of the bare letter.
        if slips := near.get(normalize("NFD", letter)[0]) or _syllables(letter, jamo):
            near[letter] = slips
    return by_character(near)


def _layout(script: str, letters: str) -> Sequence[Sequence[str]]:
    """Give the rows without and with Shift, for the language that these letters fit best."""
    codes = [x for x in {**_layouts(), **languages()} if script in by_script(languages()[x])]

    def fit(code: str) -> tuple[int, int]:
        own = by_script(languages()[code])[script]
        return len({x for x in letters if not x.isascii()}.intersection(own)), -len(own)

    best = [max(codes, key=fit)] if letters and codes else []
    return next((_layouts()[code] for code in (*best, *codes) if code in _layouts()), ())


@cache
def _layouts() -> dict[str, tuple[Sequence[str], Sequence[str]]]:
    own = {code: (rows, [row.upper() for row in rows]) for code, rows in _ROWS.items()}
    lines = map(str.split, table_lines("keyboards"))
    return {**own, **{code: (rows[:4], rows[4:]) for code, *rows in lines}}


def _around(
    rows: Sequence[str], script: str, letters: str | None
) -> Iterator[tuple[str, list[str]]]:
    keys = {
        (row, n): key
        for row in range(len(rows))
        for n, key in enumerate(rows[row])
        if script_of(key) == script or not (key.isalpha() or key == _DEAD_KEY)
    }
    for (row, n), key in keys.items():
        around = [keys[at] for down, right in _AROUND if (at := (row + down, n + right)) in keys]
        # Korean texts show syllables, and not the letters on the keys.
        around = [x for x in around if x != key and (script == "HANGUL" or is_allowed(x, letters))]
        if key.isdecimal():
            around = [each for each in around if each.isdecimal()]
        if around and (key.isdecimal() or key.isalpha()):
            yield key, around


def _syllables(syllable: str, near: Near) -> list[str]:
    """Give the Hangul syllables that a slip on one of this syllable's keys makes."""
    parts = normalize("NFD", syllable)
    typed = (parts.replace(part, slip, 1) for part in parts for slip in near.get(part, ()))
    return [each for each in (normalize("NFKC", x) for x in typed) if len(each) == 1]
