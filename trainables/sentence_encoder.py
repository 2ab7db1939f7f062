"""What texts and models know of a sentence encoder, which turns a whole text into one vector."""

from collections.abc import Callable
from typing import ClassVar, Protocol

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

SentenceVectors = NDArray[np.float32]
"""A row of length 1 for each text."""


class SentenceEncoder(Protocol):
    """A frozen dataclass whose fields say all that its vectors depend on."""

    version: ClassVar[int]  # raised whenever vectors change, so that stored ones are not reused

    @property
    def name(self) -> str: ...

    def seconds(self, texts: int, megabytes: float) -> float:
        """Estimate the time to encode these on one core, only to tell long work from short."""

    def encode(
        self, strings: pa.Array, device: str = "cpu", threads: int | None = None
    ) -> SentenceVectors:
        """Compute the vectors. Raises `EncoderUnavailable`."""


VectorSource = Callable[[SentenceEncoder, pa.Array], SentenceVectors]
"""Gives an encoder's vectors of some texts, by computing them or by looking them up."""


def computed(encoder: SentenceEncoder, strings: pa.Array) -> SentenceVectors:
    """The source that keeps nothing."""
    return encoder.encode(strings)
