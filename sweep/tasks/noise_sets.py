"""A study's noise: the injections that put its sets into the store, and fresh noise by epoch."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial

import numpy as np
import pyarrow as pa

from noise.content import Content
from noise.context import Context, filler_from, stock_texts
from noise.operation import Step, text_steps, use_content
from noise.steps import as_documents, run_steps
from sweep.grid.work import NoisedSet
from sweep.store.records import Corpus
from sweep.store.store import Store
from sweep.tasks.noise_shards import Injection, NoiseSettings, ShardJob
from trainables.texts import Texts

_SEEDS = 2**32  # a study's own are below this, so no epoch repeats another seed's noise


def _context_of(corpus: Corpus, letters: str | None, store: Store, content: bool) -> Context:
    filler = store.documents(corpus.filler.key)["text"].to_pylist() if corpus.filler else None
    classes = pa.array(corpus.classes, pa.large_string())
    key = corpus.train.key
    shards = (store.shard(key, number) for number in range(store.sets[key].shards))
    learnt = Content.of(shards, classes) if content else None
    return Context(classes, corpus.next_id, filler_from(filler or stock_texts()), learnt, letters)


def injections_for(sets: Iterable[NoisedSet], store: Store) -> list[Injection]:
    context_of = cache(partial(_context_of, store=store))

    def injection(noised: NoisedSet) -> Injection:
        context = context_of(noised.corpus, noised.part.letters, content=use_content(noised.steps))
        settings = NoiseSettings(noised.steps, noised.seed, context)
        jobs = [
            ShardJob(
                partial(store.shard, noised.part.key, n), store.sets.shard(noised.key, n), settings
            )
            for n in range(store.sets[noised.part.key].shards)
        ]
        return Injection(jobs, partial(store.sets.__setitem__, noised.key))

    return [injection(noised) for noised in sets]


def fresh_texts(
    noised: NoisedSet, stored: pa.Table, store: Store, defended: Sequence[NoisedSet] = ()
) -> Callable[[int], Texts]:
    """Give a training set's texts for each epoch, with their text noise drawn again.

    Epoch 0 is the draw that is `stored`. Labels are not drawn again, and a replica follows its
    source. A defence acts on each epoch's texts, and draws its own noise again too.
    """
    before, steps = store.documents(noised.part.key), text_steps(noised.steps)
    context = _context_of(noised.corpus, noised.part.letters, store, content=False)
    rows = np.searchsorted(before["id"].to_numpy(), stored["source_id"].to_numpy())

    def of_epoch(epoch: int) -> Texts:
        def run(table: pa.Table, steps: tuple[Step, ...], seed: int) -> pa.ChunkedArray:
            return run_steps(table, steps, seed + epoch * _SEEDS, context).table["text"]

        texts = run(before, steps, noised.seed).take(rows)
        table = as_documents(
            pa.table({"id": stored["id"], "text": texts, "label": stored["label"]})
        )
        parts = [texts if x.key == noised.key else run(table, x.steps, x.seed) for x in defended]
        return Texts.of(pa.chunked_array([x for part in parts or [texts] for x in part.chunks]))

    return of_epoch
