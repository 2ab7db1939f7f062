"""Python's and NumPy's global generators, from which users' own code may draw."""

import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np


class GlobalRandom:
    """A seeded state for both generators, which they have only inside `with in_use()`.

    Each such block goes on where the last one stopped, and then gives the caller's state back.
    """

    def __init__(self, seed: int) -> None:
        self._state = random.Random(seed).getstate(), np.random.RandomState(seed).get_state()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        self._swap()
        try:
            yield
        finally:
            self._swap()

    def _swap(self) -> None:
        (python, numpy), self._state = self._state, (random.getstate(), np.random.get_state())
        random.setstate(python)
        np.random.set_state(numpy)
