"""Read a fastText `.bin` as a stream. The library would hold 7 GB, and hangs on a cut file."""

import struct
from collections.abc import Iterator
from typing import IO

from sweep.errors import BadInput
from sweep.store.records import Vectors

_MAGIC = struct.pack("<i", 793712314)
# After the magic number: a version, the settings of the training, and the dictionary's sizes.
_HEADER = struct.Struct("<8x i 28x 3i 12x 2i 12x q")
_ENTRY_END = 9  # a count and a type follow each word
_MATRIX_HEADER = struct.Struct("<?2q")
_LONGEST_WORD = 2**20
_BYTES_AT_ONCE = 2**24


def is_fasttext_model(start: bytes) -> bool:
    """Whether a file that begins with these bytes is a fastText model."""
    return start.startswith(_MAGIC)


def read_model(file: IO[bytes], name: str) -> tuple[Vectors, list[str], Iterator[bytes]]:
    """Give a model's shape, its words, and its input matrix in pieces that are read on demand."""
    dim, buckets, shortest, longest, entries, count, pruned = _HEADER.unpack(
        _read_exactly(file, _HEADER.size)
    )
    words = [_word(file) for _ in range(entries)][:count]  # a classifier's labels come last
    _read_exactly(file, 8 * max(pruned, 0))
    quantised, rows, columns = _MATRIX_HEADER.unpack(_read_exactly(file, _MATRIX_HEADER.size))
    if quantised:
        raise BadInput(f"{name} is a quantised model. Give the .bin that it was made from.")
    if (rows, columns) != (count + buckets, dim):
        raise BadInput(f"{name} is damaged: its matrix does not fit its dictionary.")
    size = 4 * rows * dim
    pieces = (
        _read_exactly(file, min(_BYTES_AT_ONCE, size - at)) for at in range(0, size, _BYTES_AT_ONCE)
    )
    return Vectors(words=count, dim=dim, ngrams=(shortest, longest)), words, pieces


def _word(file: IO[bytes]) -> str:
    word = bytearray()
    while (byte := _read_exactly(file, 1)) != b"\0" and len(word) < _LONGEST_WORD:
        word += byte
    _read_exactly(file, _ENTRY_END)
    return word.decode(errors="replace")


def _read_exactly(file: IO[bytes], size: int) -> bytes:
    if len(data := file.read(size)) < size:
        raise EOFError("it ends early. Get it again.")
    return data
