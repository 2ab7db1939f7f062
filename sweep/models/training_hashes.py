"""Hashes of a saved model's training texts, which tell whether it has seen a text or a copy."""

from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sweep.store.copies import copy_hashes
from sweep.store.path import StorePath

Hashes = NDArray[np.int64]

_FILE = "data/copy_hashes.npy"


def write_hashes(place: StorePath, texts: pa.Array | pa.ChunkedArray) -> None:
    with (place / _FILE).writing() as stream:
        np.save(stream, np.unique(copy_hashes(texts)), allow_pickle=False)


def read_hashes(folder: Path) -> Hashes | None:
    """Give None for a model of an earlier release, which kept no hashes."""
    return np.load(folder / _FILE) if (folder / _FILE).is_file() else None
