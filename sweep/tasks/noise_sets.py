"""The injections that put a study's noised sets into the store."""

from collections.abc import Iterable
from functools import cache, partial

import pyarrow as pa

from noise.content import Content
from noise.context import Context, filler_from, stock_texts
from noise.operation import use_content
from sweep.grid.work import NoisedSet
from sweep.store.records import Corpus
from sweep.store.store import Store
from sweep.tasks.noise_shards import Injection, NoiseSettings, ShardJob


def context_of(corpus: Corpus, store: Store, *, content: bool) -> Context:
    filler = store.documents(corpus.filler.key)["text"].to_pylist() if corpus.filler else None
    classes = pa.array(corpus.classes, pa.large_string())
    key = corpus.train.key
    shards = (store.shard(key, number) for number in range(store.sets[key].shards))
    learnt = Content.of(shards, classes) if content else None
    return Context(classes, corpus.next_id, filler_from(filler or stock_texts()), learnt)


def injections_for(sets: Iterable[NoisedSet], store: Store) -> list[Injection]:
    context = cache(partial(context_of, store=store))

    def injection(noised: NoisedSet) -> Injection:
        settings = NoiseSettings(
            noised.steps, noised.seed, context(noised.corpus, content=use_content(noised.steps))
        )
        jobs = [
            ShardJob(
                partial(store.shard, noised.part.key, n), store.sets.shard(noised.key, n), settings
            )
            for n in range(store.sets[noised.part.key].shards)
        ]
        return Injection(jobs, partial(store.sets.__setitem__, noised.key))

    return [injection(noised) for noised in sets]
