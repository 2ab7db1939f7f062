"""Encoding the texts that have no stored vector yet, a shard at a time."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sweep.data.vectors.sentences import StoredVectors
from sweep.grid.encoding import Encoding
from sweep.store.store import Store
from trainables.model import Needs
from trainables.sentence_encoder import SentenceEncoder

_TEXTS_A_JOB = 500  # at most half a minute of MiniLM, so that an interruption loses little


@dataclass(frozen=True)
class EncodingJob:
    """Some rows of one shard of a set. Their vectors become one shard in the store."""

    encoder: SentenceEncoder
    set: str
    shard: int
    rows: NDArray[np.int64]
    needs: Needs

    def run(self, store: Store, device: str = "cpu") -> None:
        strings = store.shard(self.set, self.shard)["text"].take(self.rows).combine_chunks()
        StoredVectors(store, self.encoder).encode(strings.fill_null(""), device)


def encoding_jobs(encodings: Iterable[Encoding], store: Store) -> list[EncodingJob]:
    """Put each text that lacks a vector in one job, however many sets and rows hold it."""
    jobs: list[EncodingJob] = []
    planned: dict[SentenceEncoder, list[pa.Array]] = defaultdict(list)
    for encoding in encodings:
        encoder, by_shard = encoding.encoder, encoding.hashes(store)
        hashes = pa.concat_arrays(by_shard)
        new = StoredVectors(store, encoder).lacking(hashes, planned[encoder])
        planned[encoder].append(hashes.take(new))
        starts = np.cumsum([0, *map(len, by_shard)])
        for shard, rows in enumerate(np.split(new, new.searchsorted(starts[1:-1]))):
            if len(rows):
                jobs += _jobs_of_shard(encoding, shard, rows - starts[shard], store)
    return jobs


def _jobs_of_shard(
    encoding: Encoding, shard: int, rows: NDArray[np.int64], store: Store
) -> list[EncodingJob]:
    """Texts of like length go together, so that little of the work is padding."""
    texts = store.shard(encoding.set, shard)["text"].take(rows)
    rows = rows[pc.sort_indices(pc.binary_length(texts)).to_numpy()]
    pieces = np.split(rows, range(_TEXTS_A_JOB, len(rows), _TEXTS_A_JOB))
    return [EncodingJob(encoding.encoder, encoding.set, shard, x, encoding.needs) for x in pieces]
