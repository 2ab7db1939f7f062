"""A Hugging Face model as a sentence encoder. PyTorch is imported only when it encodes."""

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

    def seconds(self, texts: int, megabytes: float) -> float:
        return _SECONDS_A_TOKEN * min(self.length * texts, _TOKENS_A_MB * megabytes)

    def encode(
        self, strings: pa.Array, device: str = "cpu", threads: int | None = None
    ) -> SentenceVectors:
        from trainables.neural.mean_states import mean_states

        return mean_states(self.name, self.revision, self.length, strings, device, threads)
