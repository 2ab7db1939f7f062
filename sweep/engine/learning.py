"""Learn word vectors, each set in a task of its own."""

from collections.abc import Iterator, Sequence

import ray

from sweep.store.store import Store
from sweep.vectors.learnt import LearntVectors


def run_learning(wanted: Sequence[LearntVectors], store: Store) -> Iterator[None]:
    """Yields after each."""
    learn = ray.remote(lambda vectors: vectors.learn(store))
    running = [learn.remote(vectors) for vectors in wanted]
    while running:
        done, running = ray.wait(running)
        ray.get(done)
        yield
