"""Which keys are next to each other, on QWERTY and on ЙЦУКЕН."""

from functools import cache

from noise.alphabets import Alphabets, by_character
from noise.scripts import is_allowed

# Each row starts half a key to the right of the row above.
_ENGLISH = ("1234567890-=", "qwertyuiop[]", "asdfghjkl;'", "zxcvbnm,./")
_RUSSIAN = ("1234567890-=", "йцукенгшщзхъ", "фывапролджэ", "ячсмитьбю.")
_UKRAINIAN = ("1234567890-=", "йцукенгшщзхї", "фівапролджє", "ячсмитьбю.")
_BELARUSIAN = ("1234567890-=", "йцукенгшўзх'", "фывапролджэ", "ячсмітьбю.")
_AROUND = ((0, -1), (0, 1), (-1, 0), (-1, 1), (1, -1), (1, 0))


@cache
def neighbours(letters: str | None = None) -> Alphabets:
    """Give each key's neighbours. A capital slips to a capital, and a digit only to a digit.

    `letters` chooses the Cyrillic layout that has most of them, and rules out other letters.
    """
    wanted = set((letters or "").lower())
    cyrillic = max((_RUSSIAN, _UKRAINIAN, _BELARUSIAN), key=lambda x: len(wanted & {*"".join(x)}))
    near = {"ё": ["1"], "Ё": ["1"]}  # its key stands apart, left of the digits
    for rows in (cyrillic, _ENGLISH):
        keys = {(y, x): key for y, row in enumerate(rows) for x, key in enumerate(row)}
        for (y, x), key in keys.items():
            around = [keys[y + dy, x + dx] for dy, dx in _AROUND if (y + dy, x + dx) in keys]
            around = [each for each in around if is_allowed(each, letters)]
            if key.isdigit():
                near[key] = [each for each in around if each.isdigit()]
            elif key.isalpha() and around:
                near[key], near[key.upper()] = around, [each.upper() for each in around]
    return by_character(near)
