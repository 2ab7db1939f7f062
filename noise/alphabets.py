"""For each character, the ones that a kernel may write after it or in its place."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from noise.buffers import Bytes, Offsets, index
from noise.kernels import njit


class Alphabets(NamedTuple):
    """Alphabet number `n` is `letters[starts[n]:starts[n + 1]]`."""

    of_point: NDArray[np.int16]  # -1 for none; the last entry serves all higher points
    starts: Offsets
    letters: Offsets  # each with its UTF-8 in the low four bytes, and their number above them


def packed(of_point: NDArray[np.int16], alphabets: Sequence[Sequence[str]]) -> Alphabets:
    """Put alphabets into flat arrays. `of_point` gives each code point's alphabet."""
    encoded = (letter.encode() for alphabet in alphabets for letter in alphabet)
    letters = [int.from_bytes(letter, "little") | len(letter) << 32 for letter in encoded]
    starts = np.cumsum([0, *map(len, alphabets)], dtype=np.int64)
    return Alphabets(of_point, starts, np.array(letters, np.int64))


def by_character(alphabets: Mapping[str, Sequence[str]]) -> Alphabets:
    """Give each of these characters an alphabet of its own."""
    of_point = np.full(ord(max(alphabets)) + 2, -1, np.int16)
    of_point[list(map(ord, alphabets))] = range(len(alphabets))
    return packed(of_point, list(alphabets.values()))


@njit(cache=True, forceinline=True)
def alphabet_of(point: int, of_point: NDArray[np.int16]) -> int:
    """Give the number of this code point's alphabet."""
    return int(np.int64(of_point[index(min(point, len(of_point) - 1))]))


@njit(cache=True, forceinline=True)
def put_letter(out: Bytes, size: int, letter: int) -> int:
    """Append a letter and give the new size. `out` must have room for four more bytes."""
    for step in range(4):
        out[index(size + step)] = letter >> 8 * step
    return size + (letter >> 32)
