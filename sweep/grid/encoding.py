"""Which encoder a study's models take, and which sets need its vectors before the trials start."""

from collections.abc import Container
from dataclasses import dataclass, field, replace
from functools import cache

import pyarrow as pa

from sweep.data.corpus.sources import source_of
from sweep.data.vectors.sentences import StoredVectors, hashes_of
from sweep.store.store import Store
from sweep.study.datasets import DatasetEntry
from sweep.study.schema import Study
from trainables.model import Needs
from trainables.pretrained import ENGLISH, encoder_for
from trainables.sentence_encoder import SentenceEncoder

ENCODER_NEEDS = Needs(seconds=0, memory_gb=2, gpu=0.5)  # where the model's entry does not say
_ROWS_READ, _TEXTS_A_BATCH, _CHARACTERS = 100_000, 500, 500  # enough to tell a dataset's language


def with_default_encoders(study: Study, at_hand: Container[str]) -> Study:
    """Name an encoder in each entry that takes one and has none, by its datasets' language.

    An entry whose datasets need different encoders becomes two entries of one name.
    """

    @cache
    def default_for(name: str) -> str:
        dataset = next(each for each in study.datasets if each.name == name)
        return encoder_for(some_texts(dataset)) if dataset.corpus_name in at_hand else ENGLISH

    models = []
    for entry in study.models:
        # A revision without a name is one of the English encoder.
        given = entry.parameters
        if entry.kind not in ("encoder", "transformer") or given["encoder"] or given["revision"]:
            models.append(entry)
            continue
        names = entry.datasets or list(dict.fromkeys(each.name for each in study.datasets))
        for encoder in (encoders := dict.fromkeys(map(default_for, names))):
            own = tuple(name for name in names if default_for(name) == encoder)
            datasets = own if len(encoders) > 1 else entry.datasets
            models.append(entry.model_copy(update={"encoder": encoder, "datasets": datasets}))
    return study.model_copy(update={"models": tuple(models)})


def some_texts(dataset: DatasetEntry) -> list[str]:
    texts: list[str] = []
    for table in source_of(dataset).batches():
        spread = table["text"][:: len(table) // _TEXTS_A_BATCH + 1].drop_null()
        texts += [text[:_CHARACTERS] for text in spread.to_pylist()]
        if len(table) and table["id"][-1].as_py() >= _ROWS_READ:
            break
    return texts


@dataclass(frozen=True)
class Encoding:
    """One encoder's vectors of all texts of one set."""

    encoder: SentenceEncoder
    set: str
    seconds: float  # an estimate, for one core
    needs: Needs = field(default=ENCODER_NEEDS, compare=False)  # of the first model that reads it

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
