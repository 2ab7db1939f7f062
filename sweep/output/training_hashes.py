"""Hashes of a saved model's training texts, which tell whether it has seen a text."""

import hashlib
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sweep.store.path import StorePath

Hashes = NDArray[np.int64]

_FILE = "data/training_hashes.npy"


def hashes_of(texts: pa.Array | pa.ChunkedArray) -> Hashes:
    """Give the first 8 bytes of each text's SHA-256."""
    encoded = texts.fill_null("").cast(pa.large_binary()).to_pylist()
    return np.frombuffer(b"".join(hashlib.sha256(text).digest()[:8] for text in encoded), "<i8")


def write_hashes(place: StorePath, texts: pa.Array | pa.ChunkedArray) -> None:
    with (place / _FILE).writing() as stream:
        np.save(stream, np.unique(hashes_of(texts)), allow_pickle=False)


def read_hashes(folder: Path) -> Hashes | None:
    """Give None for a model of an earlier release, which kept no hashes."""
    return np.load(folder / _FILE) if (folder / _FILE).is_file() else None
