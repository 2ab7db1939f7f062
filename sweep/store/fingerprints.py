"""What `copies.py` must know of each text, taken in one pass, so that the texts need not be kept.

A text is read as tokens: words, numbers, signs, and in scripts without spaces single letters.
A *reference* is a token that names one case among many: a number above 10, a date, an id or an
e-mail address. A *small number*, such as 5, 4.5 or 3/10, may be a rating.
"""

import sys
import unicodedata
from functools import cache, lru_cache
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from noise.buffers import Buffers, buffers_of, decode, index
from noise.kernels import njit

Texts: TypeAlias = pa.Array | pa.ChunkedArray
Fingerprints: TypeAlias = NDArray[np.void]

_MINHASHES = 32
FINGERPRINT = np.dtype(
    [
        ("plain", np.uint64),  # a hash that ignores case, spacing and how accents are encoded
        ("template", np.uint64),  # this ignores references too
        ("wording", np.uint64),  # and this ignores small numbers too
        ("opening", np.uint64),  # the wording of the first `FEWEST_LETTERS`, or 0 if it is shorter
        ("lines", np.uint64),  # where its lines break
        ("letters", np.int64),
        ("sketch", np.uint16, _MINHASHES),  # the MinHash of its words (Broder 1997)
    ]
)
REFERENCE = "#"
FEWEST_LETTERS = 36
"""A shorter text says too little for us to tell a slip of the pen from another message."""
_FEWEST_IN_A_TEMPLATE = 8  # letters. With fewer, the references are the message.

# Kinds of character. Ids and addresses are made of the first five.
_CASED, _MARK, _DIGIT, _AT, _JOINER, _CASELESS, _UNSPACED, _DATE_UNIT, _SIGN, _SPACE = range(10)
_WORD, _LETTER, _SMALL_NUMBER, _REFERENCE = range(4)  # kinds of token. A sign is a word.
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
_CHARACTER = np.dtype(
    [("times", "u8"), ("plus", "u8"), ("kind", "u1"), ("letters", "u1"), ("digit", "u1")],
    align=True,
)
_PRIME, _MIXER = 0x100000001B3, np.uint64(0x9E3779B97F4A7C15)
_SHUFFLES = np.array([pow(_PRIME, n + 1, 2**61 - 1) % 2**32 | 1 for n in range(_MINHASHES)], "u4")


def fingerprints(texts: Texts) -> Fingerprints:
    found = np.zeros(len(texts), FINGERPRINT)
    _fingerprint(*_with_characters(texts), _SHUFFLES, found)
    return found


def tokenised(texts: Texts) -> list[tuple[str, ...]]:
    """Give each text's tokens in small letters. Each reference is `REFERENCE`."""
    data, offsets = _spaced_out(*_with_characters(texts))
    spaced = pa.LargeStringArray.from_buffers(len(texts), *map(pa.py_buffer, (offsets, data)))
    folded = (unicodedata.normalize("NFC", each.casefold()) for each in spaced.to_pylist())
    return [tuple(map(sys.intern, each.split(" ")[:-1])) for each in folded]


@lru_cache(2**16)
def letters_in(token: str) -> int:
    """Measure a token so that scripts compare. A Chinese character counts as three letters."""
    return sum(_described(ord(each))[3] for each in token)


def _with_characters(texts: Texts) -> tuple[Buffers, NDArray[np.void]]:
    """Describe only the characters that occur, since all of Unicode would take seconds."""
    buffers = buffers_of(texts if isinstance(texts, pa.ChunkedArray) else pa.chunked_array([texts]))
    points = np.flatnonzero(_occurring(buffers))
    characters = np.zeros(points[-1] + 1, _CHARACTER)
    characters[points] = list(map(_described, points.tolist()))
    return buffers, characters


@cache
def _described(point: int) -> tuple[int, int, int, int, int]:
    """`hash * times + plus` adds all the parts of a character, so é hashes as e and its accent."""
    character, times, plus = chr(point), 1, 0
    parts = unicodedata.normalize("NFD", unicodedata.normalize("NFD", character).casefold())
    for part in parts:
        times, plus = times * _PRIME % 2**64, (plus * _PRIME + ord(part) + 1) % 2**64
    name, letters = unicodedata.name(character, ""), sum(map(str.isalpha, parts))
    if character.isspace():
        kind = _SPACE
    elif character.isdecimal():
        kind = _DIGIT
    elif unicodedata.category(character)[0] == "M":
        kind = _MARK
    elif not letters:
        kind = _AT if character == "@" else _JOINER if character in "-_./:+" else _SIGN
    elif name.startswith(_UNSPACED_SCRIPTS):
        kind = _DATE_UNIT if character in "年月日号時时" else _UNSPACED
    else:
        kind = _CASELESS if character.lower() == character.upper() else _CASED
    letters *= 3 if name.startswith("CJK") else 1
    return times, plus, kind, letters, unicodedata.decimal(character, 0)


@njit(cache=True, nogil=True)
def _occurring(texts: Buffers) -> NDArray[np.bool_]:
    occurs = np.zeros(sys.maxunicode + 1, np.bool_)
    occurs[:128] = True
    for at in range(texts.offsets[0], texts.offsets[-1]):
        if texts.data[index(at)] >= 0xC0:
            occurs[decode(texts.data, at)[0]] = True
    return occurs


# `_nrt=False` spares these counting references to the arrays, for each token.
@njit(cache=True, forceinline=True, _nrt=False)
def _token(data: Any, at: int, end: int, characters: Any) -> tuple[int, np.uint64, int, int]:
    """Read the token that starts at `at`. Give its end, its hash, its letters and its kind."""
    point, width = decode(data, at)
    first = characters[index(point)]
    start, hashed, letters, at = at, first.plus, int(np.int64(first.letters)), at + width
    goes_on = first.kind if first.kind in (_CASED, _CASELESS) else _MARK
    following = _SPACE
    while at < end:
        point, width = decode(data, at)
        each = characters[index(point)]
        if each.kind != goes_on and each.kind != _MARK:
            following = each.kind
            break
        hashed, letters, at = hashed * each.times + each.plus, letters + each.letters, at + width
    if first.kind <= _AT and (first.kind != _CASED or following <= _JOINER):
        return _compound(data, start, end, characters)
    return at, hashed, letters, _LETTER if first.kind in (_UNSPACED, _DATE_UNIT) else _WORD


@njit(cache=True, forceinline=True, _nrt=False)
def _compound(data: Any, at: int, end: int, characters: Any) -> tuple[int, np.uint64, int, int]:
    """As `_token`, for one that may have digits or signs within it, as A-12 and x@y.org do."""
    hashed, letters, digits, numbers, first_number = np.uint64(0), 0, 0, 0, 0
    stop, hash_at_stop, last, last_point = at, hashed, _SPACE, 0
    is_marked = is_code = False  # as an address, a date or a time; by a letter before a digit
    while at < end:
        point, width = decode(data, at)
        each = characters[index(point)]
        if each.kind > _JOINER:
            is_marked |= each.kind == _DATE_UNIT and last == _DIGIT
            break
        hashed, letters, at = hashed * each.times + each.plus, letters + each.letters, at + width
        if each.kind == _DIGIT:
            is_marked |= digits > 0 and last_point == ord(":")
            is_code |= last == _CASED
            digits, numbers = digits + 1, numbers + (last != _DIGIT)
            if numbers == 1:
                first_number = min(10 * first_number + each.digit, 11)
        is_marked, last, last_point = is_marked or each.kind == _AT, each.kind, point
        if last != _JOINER:  # a full stop at the end is no part of it
            stop, hash_at_stop = at, hashed
    is_long = first_number > 10 or digits > 4 or numbers > 2 or (is_code and letters + digits > 5)
    if is_long or (is_marked and letters + digits > 0):
        return stop, hash_at_stop, letters, _REFERENCE
    return stop, hash_at_stop, letters, _SMALL_NUMBER if digits else _WORD


@njit(cache=True, forceinline=True)
def _then(hashed: np.uint64, more: np.uint64) -> np.uint64:
    mixed = (hashed ^ more) * _MIXER
    return mixed ^ (mixed >> np.uint64(32))


@njit(cache=True, nogil=True)
def _fingerprint(texts: Buffers, characters: Any, shuffles: Any, found: Any) -> None:
    data, least = texts.data, np.empty(len(shuffles), np.uint32)
    for row in range(len(found)):
        at, end = texts.offsets[row], texts.offsets[row + 1]
        plain = wording = numbers = opening = lines = last = second_last = np.uint64(0)
        size, gap = 0, np.uint64(1)
        for number in range(len(least)):
            least[number] = 0xFFFFFFFF
        while at < end:
            point, width = decode(data, at)
            if characters[index(point)].kind == _SPACE:
                lines += wording * np.uint64(point == ord("\n"))
                at, gap = at + width, np.uint64(1)
                continue
            at, hashed, letters, kind = _token(data, at, end, characters)
            plain, gap = _then(plain + gap, hashed), np.uint64(0)
            if kind >= _SMALL_NUMBER:
                numbers += _then(wording, hashed) * np.uint64(kind == _SMALL_NUMBER)
                hashed, letters = np.uint64(1), 0
            wording, size = _then(wording, hashed), size + letters
            if not opening and size >= FEWEST_LETTERS:
                opening = wording
            if kind == _LETTER:  # three in a row stand for a word
                hashed, last, second_last = _then(_then(second_last, last), hashed), hashed, last
            if kind == _LETTER or letters > 3:  # all texts have the short words in common
                word = np.uint32(_then(hashed, _MIXER))
                for number in range(len(least)):
                    least[number] = min(least[number], np.uint32(word * shuffles[number]))
        if size < _FEWEST_IN_A_TEMPLATE:
            wording, numbers = plain, np.uint64(0)
        each = found[row]
        each.plain, each.template, each.wording = plain, wording + numbers, wording
        each.opening, each.lines, each.letters = opening, lines, size
        for number in range(len(least)):
            each.sketch[number] = least[number]


@njit(cache=True, nogil=True)
def _spaced_out(texts: Buffers, characters: Any) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """Write each token, and each line break, with one space after it."""
    out = np.empty(2 * (texts.offsets[-1] - texts.offsets[0]), np.uint8)
    offsets, size = np.zeros(len(texts.offsets), np.int64), 0
    for row in range(len(offsets) - 1):
        at, end = texts.offsets[row], texts.offsets[row + 1]
        while at < end:
            point, width = decode(texts.data, at)
            start, at, kind = at, at + width, _WORD
            if characters[index(point)].kind != _SPACE:
                at, _, _, kind = _token(texts.data, start, end, characters)
            elif point != ord("\n"):
                continue
            for place in range(start, start + 1 if kind == _REFERENCE else at):
                out[size] = ord(REFERENCE) if kind == _REFERENCE else texts.data[place]
                size += 1
            out[size], size = ord(" "), size + 1
        offsets[row + 1] = size
    return out, offsets
