"""Sentence encoders, which turn a whole text into one vector. Only encoding imports PyTorch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

SentenceVectors = NDArray[np.float32]
"""A row of length 1 for each text."""

_SECONDS_A_TOKEN = 5e-4  # of MiniLM, on one core
_TOKENS_A_MB = 2.5e5


@dataclass(frozen=True)
class SentenceEncoder:
    """The mean of a Hugging Face model's last states. Its vectors depend on its fields alone."""

    name: str  # on the hub, or a folder
    revision: str | None  # a commit, or the folder's hash
    length: int  # tokens; the rest of a text is not read

    version: ClassVar[int] = 1  # raised whenever vectors change, so that stored ones are not reused

    def seconds(self, texts: int, megabytes: float) -> float:
        """Estimate the time to encode these on one core, only to tell long work from short."""
        return _SECONDS_A_TOKEN * min(self.length * texts, _TOKENS_A_MB * megabytes)

    def encode(
        self, strings: pa.Array, device: str = "cpu", threads: int | None = None
    ) -> SentenceVectors:
        """Compute the vectors. Raises `EncoderUnavailable`."""
        from trainables.neural.sentence_vectors import sentence_vectors

        return sentence_vectors(self, strings, device, threads)


@dataclass(frozen=True)
class WithOwnLayers(SentenceEncoder):
    """The model as sentence-transformers runs it, with its own prompt, pooling and layers."""

    prompt: str | None = None  # in place of the model's own


VectorSource = Callable[[SentenceEncoder, pa.Array], SentenceVectors]
"""Gives an encoder's vectors of some texts, by computing them or by looking them up."""


def computed(encoder: SentenceEncoder, strings: pa.Array) -> SentenceVectors:
    """The source that keeps nothing."""
    return encoder.encode(strings)
