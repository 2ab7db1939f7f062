"""Word vectors in GloVe's or fastText's text format, parsed once into the store."""

import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import fsspec
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sweep.errors import BadInput
from sweep.store.records import Vectors
from sweep.store.store import Store
from trainables.vectors import WordVectors

MOST_WORDS = 500_000  # such files list the commonest first, and each worker holds what is kept


def ingest_vectors(path: Path, key: str, store: Store) -> None:
    vectors = read_vectors(path)
    store.vectors.table(key).write_table(vectors.to_table())
    store.vectors[key] = Vectors(words=len(vectors.words), dim=vectors.dim)


def read_vectors(path: Path) -> WordVectors:
    """Tokens are in lower case, so of a word's spellings the first is kept."""
    found: dict[str, NDArray[np.float32]] = {}
    try:
        for word, vector in islice(_entries(path), MOST_WORDS):
            found.setdefault(word.lower(), vector)
    except UnicodeError:
        raise BadInput(f"{path.name} is not text in UTF-8. Give a GloVe or a .vec file.") from None
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
        raise BadInput(f"Cannot read {path.name}: {error}") from None
    if not found:
        raise BadInput(f"{path.name} holds no vectors.")
    return WordVectors(pa.array(list(found), pa.large_string()), np.stack(list(found.values())))


def _entries(path: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    if path.suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            if len(names := archive.namelist()) != 1:
                raise BadInput(f"{path.name} holds {', '.join(names)}. Unpack the one you want.")
    local = fsspec.filesystem("file")
    dim = 0
    with local.open(
        str(path), "rt", compression="infer", encoding="utf-8-sig", newline="\n"
    ) as file:
        for number, text in enumerate(file, 1):
            line = text.rstrip(" \r\n")
            fields = line.split(" ")
            is_header = number == 1 and len(fields) == 2 and all(map(str.isdigit, fields))
            if line and not is_header:
                dim = dim or len(fields) - 1
                yield " ".join(fields[:-dim]), _vector(fields, dim, f"{path.name}, line {number}")


def _vector(fields: list[str], dim: int, where: str) -> NDArray[np.float32]:
    # A few of GloVe's words hold spaces. A number where such a word would end is one too many.
    too_many = len(fields) > dim + 1 and fields[-dim - 1][-1:].isdigit()
    with suppress(ValueError):
        vector = np.array(fields[-dim:], np.float32)
        if 0 < dim < len(fields) and not too_many and np.isfinite(vector).all():
            return vector
    raise BadInput(f"{where}: expected a word and {dim or 'its'} numbers, with spaces between.")
