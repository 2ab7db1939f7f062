"""Vectors in the store. The matrix is a bare file, so that a node's workers map one copy."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from filelock import FileLock
from platformdirs import user_cache_path

from sweep.errors import BadInput
from sweep.store.keys import definition, key_of
from sweep.store.path import StorePath
from sweep.store.records import Vectors
from sweep.store.store import Store
from trainables.skipgram import Skipgram
from trainables.texts import Texts
from trainables.vectors import WordVectors


def save(store: Store, key: str, vectors: WordVectors) -> None:
    """Store word vectors that are in memory."""
    shape = Vectors(words=len(vectors.words), dim=vectors.dim, ngrams=vectors.ngrams)
    save_pieces(store, key, shape, vectors.words, [vectors.matrix.data])


def save_pieces(
    store: Store, key: str, shape: Vectors, words: pa.Array, matrix: Iterable[bytes | memoryview]
) -> None:
    """Store word vectors whose matrix comes in pieces. The record is written last."""
    with store.vectors.matrix(key).writing() as stream:
        for piece in matrix:
            stream.write(piece)
    store.vectors.table(key).write_table(pa.table({"word": words}))
    store.vectors[key] = shape


def _node_copy(key: str) -> StorePath:
    return StorePath.at(user_cache_path("noisesweep") / "store-vectors" / f"{key}.float32")


def _matrix_on_this_node(store: Store, key: str) -> StorePath:
    """From an object store, a node's first worker copies the matrix for all the others."""
    if store.root.is_local:
        return store.vectors.matrix(key)
    copy = _node_copy(key)
    with FileLock(f"{copy.path}.lock"):
        if not copy.exists():
            store.vectors.matrix(key).copy_to(copy)
    return copy


def load(store: Store, key: str) -> WordVectors:
    """Map stored vectors into memory.

    Damaged ones raise `BadInput` and lose their record, so that the next run makes them again.
    """
    try:
        shape, words = store.vectors[key], store.vectors.table(key).read_table()["word"]
        matrix = np.frombuffer(_matrix_on_this_node(store, key).mapped(), "<f4").reshape(
            -1, shape.dim
        )
        if len(matrix) >= len(words):
            return WordVectors(words.combine_chunks(), matrix, shape.ngrams)
    except (FileNotFoundError, ValueError):
        pass
    store.vectors.discard(key)
    _node_copy(key).delete()
    raise BadInput(
        f"The vectors {key} in {store.vectors.folder.path} are damaged. "
        "Run the same command again, and they are made anew."
    )


@dataclass(frozen=True)
class LearntVectors:
    """The vectors that one method learns from one training set, as `vectors: train` asks."""

    method: Skipgram
    train_set: str  # before noise, so that all cells of a dataset share them

    @property
    def key(self) -> str:
        """The key under which the store keeps these vectors."""
        return key_of(definition(self.method), self.train_set)

    def learn(self, store: Store) -> None:
        """Learn the vectors, and store them."""
        save(store, self.key, self.method.learn(Texts.of(store.documents(self.train_set)["text"])))
