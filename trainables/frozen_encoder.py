"""Hugging Face models as sentence encoders. PyTorch is imported only when they encode."""

from dataclasses import dataclass
from typing import ClassVar

import pyarrow as pa

from trainables.sentence_encoder import SentenceVectors

_SECONDS_A_TOKEN = 5e-4  # of MiniLM, on one core
_TOKENS_A_MB = 2.5e5


@dataclass(frozen=True)
class FrozenEncoder:
    """The mean of a Hugging Face model's last states, scaled to length 1."""

    name: str  # on the hub, or a folder
    revision: str | None  # a commit, or the folder's hash
    length: int  # tokens; the rest of a text is not read

    version: ClassVar[int] = 1
    own_layers: ClassVar[bool] = False

    def seconds(self, texts: int, megabytes: float) -> float:
        return _SECONDS_A_TOKEN * min(self.length * texts, _TOKENS_A_MB * megabytes)

    def encode(
        self, strings: pa.Array, device: str = "cpu", threads: int | None = None
    ) -> SentenceVectors:
        from trainables.neural.sentence_vectors import loaded
        from trainables.neural.torch_globals import using_threads

        encode = loaded(device, self.own_layers, **vars(self))
        with using_threads(threads):
            return encode(strings)


@dataclass(frozen=True)
class WithOwnLayers(FrozenEncoder):
    """The model as sentence-transformers runs it, with its own prompt, pooling and layers."""

    prompt: str | None = None  # in place of the model's own

    own_layers = True
