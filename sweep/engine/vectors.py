"""Learn word vectors, each set in a task of its own."""

from collections.abc import Iterator, Sequence

import ray
from ray.exceptions import RayTaskError

from sweep.data.vectors.learnt import LearntVectors
from sweep.engine.nodes import node_shapes
from sweep.engine.resources import off_gpu_nodes
from sweep.errors import BadInput
from sweep.store.store import Store


def learn_vectors(wanted: Sequence[LearntVectors], store: Store) -> Iterator[None]:
    """Yields after each."""
    learn = ray.remote(resources=off_gpu_nodes(node_shapes()))(lambda each: each.learn(store))
    running = [learn.remote(vectors) for vectors in wanted]
    while running:
        done, running = ray.wait(running)
        try:
            ray.get(done)
        except RayTaskError as error:
            raise (error.cause if isinstance(error.cause, BadInput) else error) from None
        yield
