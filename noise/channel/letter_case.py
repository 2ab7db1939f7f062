"""Letter case, which a channel learns apart from its other errors.

Those are learnt and looked up in lower case, and an edited word gets back the case that it had. So
the same words go wrong in the same way, whatever the case of the texts or of the pairs.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from noise.buffers import Bytes, decode, frozen, index
from noise.kernels import njit

Cases = NDArray[np.int32]  # by code point, its lower case in row LOWER and its upper in row UPPER

LOWER, UPPER, TITLE, OTHER_INITIAL, KEEP = range(5)

_POINTS = 0x10000
_LEAST_HABIT = 0.05  # if fewer texts come out in one case, that is a slip in a word or two


class Recasing(NamedTuple):
    """How often a channel changes case: that of a whole text, or else that of a word."""

    lower_texts: float
    upper_texts: float
    title_texts: float
    upper_words: float
    other_initials: float  # this stands for any other change of case within a word


@cache
def cases() -> Cases:
    """Give each character's two cases. It keeps its place if the other has more or fewer bytes."""
    table = np.tile(np.arange(_POINTS, dtype=np.int32), (2, 1))
    characters = table[LOWER].view("U1")
    for point in np.flatnonzero(np.strings.islower(characters) | np.strings.isupper(characters)):
        own = chr(point)
        for row, other in ((LOWER, own.lower()), (UPPER, own.upper())):
            if len(other) == 1 and len(other.encode()) == len(own.encode()):
                table[row, point] = ord(other)
    return frozen(table, np.int32)


def folded(text: str) -> str:
    """Give a text in lower case, just as the kernel does."""
    data = np.frombuffer(bytearray(text.encode()), np.uint8)
    recase(data, 0, len(data), LOWER, cases())
    return data.tobytes().decode()


def recasing_in(pairs: Sequence[tuple[str, str]]) -> Recasing:
    habits, rest = [], list(pairs)
    for has_case in (str.islower, str.isupper, str.istitle):
        could = [x for x in pairs if not has_case(x[0]) and all(y != y.swapcase() for y in x)]
        did = {pair for pair in could if has_case(pair[1])}
        share = sum(pair in did for pair in could) / (len(could) or 1)
        habits.append(share if share >= _LEAST_HABIT else 0.0)
        rest = [pair for pair in rest if not (habits[-1] and pair in did)]
    words = upper = initials = 0
    for right, noisy in rest:
        old, new = Counter(right.split()), Counter(noisy.split())
        words, came = words + old.total(), {word.lower(): word for word in new - old}
        for word, count in (old - new).items():
            if other := came.get(word.lower()):
                is_upper = other.isupper() and other[1:] != word[1:]
                upper, initials = upper + count * is_upper, initials + count * (not is_upper)
    return Recasing._make([*habits, upper / (words or 1), initials / (words or 1)])


@njit(cache=True, forceinline=True)
def case_for_text(recasing: Recasing, chance: float) -> int:
    """Give the case that a number from 0 up picks for a whole text."""
    if chance < recasing.lower_texts:
        return LOWER
    if chance < recasing.lower_texts + recasing.upper_texts:
        return UPPER
    whole = recasing.lower_texts + recasing.upper_texts + recasing.title_texts
    return TITLE if chance < whole else KEEP


@njit(cache=True, forceinline=True)
def case_for_word(recasing: Recasing, chance: float) -> int:
    if chance < recasing.upper_words:
        return UPPER
    return OTHER_INITIAL if chance < recasing.upper_words + recasing.other_initials else KEEP


@njit(cache=True, forceinline=True)
def in_case(point: int, case: int, cases: Cases) -> int:
    return int(np.int64(cases[index(case), index(point)])) if point < _POINTS else point


@njit(cache=True, _nrt=False)
def count_capitals(data: Bytes, start: int, stop: int, cases: Cases) -> int:
    """Give the number of capitals, or 0 if there is any small letter."""
    count = 0
    while start < stop:
        point, width = decode(data, start)
        if in_case(point, UPPER, cases) != point:
            return 0
        count, start = count + (in_case(point, LOWER, cases) != point), start + width
    return count


@njit(cache=True, _nrt=False)
def recase(data: Bytes, start: int, stop: int, case: int, cases: Cases) -> int:
    """Change the case of `data[start:stop]` in place, and give how many characters changed."""
    at, changed = start, 0
    while at < stop:
        point, width = decode(data, at)
        is_upper = case == UPPER or (case != LOWER and at == start)
        new = in_case(point, UPPER if is_upper else LOWER, cases)
        if case == OTHER_INITIAL:
            new, stop = in_case(point, LOWER, cases) if new == point else new, at
        if width == 1:
            data[index(at)] = new
        elif new != point:  # the lead byte keeps its marker, and each other byte has six bits
            data[index(at)] = (0xFF00 >> width) & 0xFF | new >> 6 * (width - 1)
            for step in range(1, width):
                data[index(at + step)] = 0x80 | (new >> 6 * (width - 1 - step)) & 0x3F
        changed, at = changed + (new != point), at + width
    return changed
