"""The sets whose texts need sentence vectors before the trials start."""

from dataclasses import dataclass, replace

import pyarrow as pa

from sweep.data.vectors.sentences import StoredVectors, hashes_of
from sweep.store.store import Store
from trainables.sentence_encoder import SentenceEncoder


@dataclass(frozen=True)
class Encoding:
    """One encoder's vectors of all texts of one set."""

    encoder: SentenceEncoder
    set: str
    seconds: float  # an estimate, for one core

    def hashes(self, store: Store) -> list[pa.Array]:
        """Give the hashes of the texts in each shard of the set."""
        shards = range(store.sets[self.set].shards)
        return [hashes_of(store.shard(self.set, number)["text"]) for number in shards]

    def missing_from(self, store: Store) -> "Encoding | None":
        """Give this with the time that is left, or None if the store has every vector."""
        if self.set not in store.sets:
            return self
        hashes = pa.chunked_array(self.hashes(store)).combine_chunks()
        if not (lacking := len(StoredVectors(store, self.encoder).lacking(hashes))):
            return None
        return replace(self, seconds=self.seconds * lacking / len(hashes))
