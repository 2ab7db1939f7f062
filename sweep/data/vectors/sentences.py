"""Sentence vectors in the store, found by the hash of their text.

A vector depends on its text and its encoder alone. So all corpora, folds, seeds and levels of noise
share it, and each different text is encoded once.
"""

import hashlib
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sweep.errors import BadInput
from sweep.store.keys import key_of, key_of_bytes
from sweep.store.path import Damaged
from sweep.store.store import Store
from trainables.pretrained import EncoderUnavailable
from trainables.sentence_encoder import SentenceEncoder, SentenceVectors
from trainables.texts import composed

_HASH = pa.binary(16)
_INDEX = pa.schema({"hash": _HASH, "shard": pa.int32(), "row": pa.int32()})


def hashes_of(strings: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Give the hash of each text as models read it, by which its vector is found."""
    encoded = composed(strings).fill_null("").cast(pa.large_binary()).to_pylist()
    return pa.array([hashlib.sha256(text).digest()[: _HASH.byte_width] for text in encoded], _HASH)


def encoder_key(encoder: SentenceEncoder) -> str:
    return key_of(vars(encoder), encoder.version)


class StoredVectors:
    """One encoder's shards. Each is a file of vectors, and a small file of their texts' hashes.

    The hashes are written last, so they prove the vectors complete.
    """

    def __init__(self, store: Store, encoder: SentenceEncoder) -> None:
        folder = store.sentence_vectors / encoder_key(encoder)
        self._encoder, self._hashes, self._vectors = encoder, folder / "hashes", folder / "vectors"

    def add(self, strings: pa.Array, vectors: SentenceVectors) -> None:
        """Keep these texts' vectors, as one shard."""
        hashes = hashes_of(strings)
        name = f"{key_of_bytes(b''.join(hashes.to_pylist()))}.parquet"
        rows = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
        (self._vectors / name).write_table(pa.table({"vector": rows}))
        (self._hashes / name).write_table(pa.table({"hash": hashes}))

    def encode(self, strings: pa.Array, device: str = "cpu") -> None:
        """Compute these texts' vectors and keep them. One thread gives the same bytes anywhere."""
        try:
            vectors = self._encoder.encode(composed(strings), device, threads=1)
        except EncoderUnavailable as error:
            raise BadInput(f"Texts cannot be encoded, since {error}") from None
        self.add(strings, vectors)

    def lacking(self, hashes: pa.Array, planned: Iterable[pa.Array] = ()) -> NDArray[np.int64]:
        """Give the first position of each hash that is neither stored nor among the `planned`."""
        known = pa.chunked_array([*self._index()[1]["hash"].chunks, *planned], _HASH)
        new = pc.unique(hashes.filter(pc.invert(pc.is_in(hashes, known))))
        return np.asarray(pc.index_in(new, hashes), np.int64)

    def of(self, strings: pa.Array) -> SentenceVectors:
        """Give the vectors of these texts. Any that are missing or damaged are computed now."""
        hashes = hashes_of(strings)
        if len(new := self.lacking(hashes)):
            self.encode(strings.take(new))
        shards, index = self._index()
        places = index.take(pc.index_in(hashes, index["hash"]))
        shard_of_text, row_of_text = places["shard"].to_numpy(), places["row"].to_numpy()
        found = np.empty((0, 0), np.float32)
        for number in np.unique(shard_of_text):
            try:
                rows = (self._vectors / shards[number]).read_table()["vector"].combine_chunks()
            except (Damaged, FileNotFoundError):
                (self._hashes / shards[number]).delete()
                return self.of(strings)
            vectors = rows.flatten().to_numpy().reshape(len(rows), -1)
            if not found.size:
                found = np.empty((len(strings), vectors.shape[1]), np.float32)
            texts = np.flatnonzero(shard_of_text == number)
            found[texts] = vectors[row_of_text[texts]]
        return found

    def _index(self) -> tuple[list[str], pa.Table]:
        """Give the shards' names, and the shard and the row of each stored hash."""
        shards = [name for name in self._hashes.names() if name.endswith(".parquet")]
        tables = [_INDEX.empty_table()]
        for number, name in enumerate(shards):
            try:
                hashes = (self._hashes / name).read_table()["hash"]
            except (Damaged, FileNotFoundError):
                continue  # its texts count as new
            rows = np.arange(len(hashes))
            tables.append(pa.table([hashes, np.full_like(rows, number), rows], schema=_INDEX))
        return shards, pa.concat_tables(tables)


def vectors_from(store: Store, encoder: SentenceEncoder, strings: pa.Array) -> SentenceVectors:
    """With its store given, this is the `VectorSource` of `Texts.of`."""
    return StoredVectors(store, encoder).of(strings)
