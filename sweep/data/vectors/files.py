"""Copy a file of word vectors into the store, so that it is parsed only once."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sweep.data.formats.compression import decompressed
from sweep.data.vectors.fasttext_format import is_fasttext_model, read_model
from sweep.data.vectors.stored import save, save_pieces
from sweep.errors import BadInput
from sweep.store.store import Store
from trainables.vectors import WordVectors

MOST_WORDS = 500_000  # of a text file, which lists the commonest first


def ingest_vectors(path: Path, key: str, store: Store) -> None:
    """Store a GloVe file, a `.vec` or a fastText `.bin` under `key`. It may be compressed."""
    try:
        with io.BufferedReader(decompressed(path)) as file:  # type: ignore[type-var]
            if is_fasttext_model(file.peek()):
                shape, words, matrix = read_model(file, path.name)
                save_pieces(store, key, shape, pa.array(words, pa.large_string()), matrix)
            else:
                with io.TextIOWrapper(file, "utf-8-sig", newline="\n") as lines:
                    save(store, key, _read_text(lines, path.name))
    except UnicodeError:
        raise BadInput(
            f"{path.name} is not text in UTF-8. Give a GloVe file, a .vec or a fastText .bin."
        ) from None
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
        raise BadInput(f"Cannot read {path.name} into the store: {error}") from None


def _read_text(lines: Iterable[str], name: str) -> WordVectors:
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
