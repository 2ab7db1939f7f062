"""Which keys touch, on QWERTY and on ЙЦУКЕН."""

from functools import cache

from noise.alphabets import Alphabets, by_character

# Each row starts half a key to the right of the row above.
_RUSSIAN = ("1234567890-=", "йцукенгшщзхъ", "фывапролджэ", "ячсмитьбю.")
_ENGLISH = ("1234567890-=", "qwertyuiop[]", "asdfghjkl;'", "zxcvbnm,./")
_AROUND = ((0, -1), (0, 1), (-1, 0), (-1, 1), (1, -1), (1, 0))


@cache
def neighbours() -> Alphabets:
    """A capital's are capitals. A digit, which both layouts have, slips to a digit only."""
    near = {"ё": ["1"], "Ё": ["1"]}  # its key stands apart, left of the digits
    for rows in (_RUSSIAN, _ENGLISH):
        keys = {(y, x): key for y, row in enumerate(rows) for x, key in enumerate(row)}
        for (y, x), key in keys.items():
            around = [keys[y + dy, x + dx] for dy, dx in _AROUND if (y + dy, x + dx) in keys]
            if key.isdigit():
                near[key] = [each for each in around if each.isdigit()]
            elif key.isalpha():
                near[key], near[key.upper()] = around, [each.upper() for each in around]
    return by_character(near)
