"""Word vectors in GloVe's or fastText's text format."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sweep.errors import BadInput
from trainables.vectors import WordVectors

MOST_WORDS = 500_000  # such files list the commonest first


def read_text(lines: Iterable[str], name: str) -> WordVectors:
    """Read a word and its numbers from each line.

    Words are put in lower case, as tokens are. Of those that become alike, the first is kept.
    """
    found: dict[str, NDArray[np.float32]] = {}
    for word, vector in islice(_entries(lines, name), MOST_WORDS):
        found.setdefault(word.lower(), vector)
    if not found:
        raise BadInput(f"{name} holds no vectors.")
    return WordVectors(pa.array(list(found), pa.large_string()), np.stack(list(found.values())))


def _entries(lines: Iterable[str], name: str) -> Iterator[tuple[str, NDArray[np.float32]]]:
    dim = 0
    for number, text in enumerate(lines, 1):
        line = text.rstrip(" \r\n")
        fields = line.split(" ")
        is_header = number == 1 and len(fields) == 2 and all(map(str.isdigit, fields))
        if line and not is_header:
            dim = dim or len(fields) - 1
            yield " ".join(fields[:-dim]), _vector(fields, dim, f"{name}, line {number}")


def _vector(fields: list[str], dim: int, where: str) -> NDArray[np.float32]:
    # A few of GloVe's words hold spaces. A number where such a word would end is one too many.
    too_many = len(fields) > dim + 1 and fields[-dim - 1][-1:].isdigit()
    with suppress(ValueError):
        vector = np.array(fields[-dim:], np.float32)
        if 0 < dim < len(fields) and not too_many and np.isfinite(vector).all():
            return vector
    raise BadInput(f"{where}: expected a word and {dim or 'its'} numbers, with spaces between.")
