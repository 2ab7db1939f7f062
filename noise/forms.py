"""Unicode writes "é" or "한" as one character (NFC) or in parts (NFD). Noise treats both alike."""

from unicodedata import category, is_normalized, normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from noise.buffers import Buffers, buffers_of, characters_in, index
from noise.kernels import njit


def composed(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """Give the texts in NFC. Their distinct characters mostly show that they are so already."""
    some = texts.filter(rows := pa.array(_may_have_parts(buffers_of(texts))))
    if not any(_is_part(x) or not is_normalized("NFC", x) for x in characters_in(some)):
        return texts
    old = some.to_pylist()
    new = [normalize("NFC", x) for x in old]
    return texts if new == old else _replaced(texts, rows, new)


@njit(cache=True, nogil=True)
def _may_have_parts(texts: Buffers) -> NDArray[np.bool_]:
    """Mark the texts that go beyond Latin and Cyrillic letters, by their first bytes in UTF-8."""
    marks = np.empty(len(texts.offsets) - 1, np.bool_)
    for row in range(len(marks)):
        found = False
        for at in range(texts.offsets[row], texts.offsets[row + 1]):
            found |= (texts.data[index(at)] >= 0xCC) & (texts.data[index(at)] | 1 != 0xD1)
        marks[row] = found
    return marks


def as_written(
    given: pa.ChunkedArray, before: pa.ChunkedArray, after: pa.ChunkedArray
) -> pa.ChunkedArray:
    """Put noised texts back into the form of the `given` ones, which `before` has composed."""
    differs = pc.not_equal(given, before).fill_null(False).combine_chunks()
    pairs = zip(given.filter(differs).to_pylist(), after.filter(differs).to_pylist(), strict=True)
    return _replaced(after, differs, [_in_form_of(*pair) for pair in pairs])


def _replaced(texts: pa.ChunkedArray, rows: pa.Array, new: list[str]) -> pa.ChunkedArray:
    whole = pc.replace_with_mask(texts.combine_chunks(), rows, pa.array(new, texts.type))
    return pa.chunked_array([whole])


def _in_form_of(given: str, noised: str) -> str:
    if is_normalized("NFD", given):
        return normalize("NFD", noised)
    # In a text that mixes the forms, each letter that noise has left gets its own bytes back.
    old, new = _letters(given), _letters(noised)
    edits = Levenshtein.editops([normalize("NFC", x) for x in old], new, score_hint=64)
    for start, place, size in edits.as_matching_blocks():
        new[place : place + size] = old[start : start + size]
    return "".join(new)


def _letters(text: str) -> list[str]:
    letters = [""]
    for character in text:
        if _is_part(character):
            letters[-1] += character
        else:
            letters.append(character)
    return letters


def _is_part(character: str) -> bool:
    """Whether it may join the one before it: a mark, or a vowel or last consonant of Hangul."""
    return category(character)[0] == "M" or "\u1161" <= character <= "\u11c2"
