"""A Hugging Face encoder's network. The mean of its states serves encoders with no pooler too."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from huggingface_hub import try_to_load_from_cache
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging

from trainables.model import State
from trainables.neural.network import Network
from trainables.sequences import Sequences
from trainables.texts import Texts

_FILE = "file."
_TEXTS_AT_ONCE = 1000
_CHARACTERS_A_TOKEN = 50  # far more than any has, so that a huge text is not tokenised whole


class TransformerNetwork(Network[Sequences]):
    """An encoder, the mean of its last states, and a linear layer."""

    def __init__(
        self, encoder: Any, tokenizer: Any, classes: int, *, length: int, dropout: float
    ) -> None:
        super().__init__()
        self.encoder, self.tokenizer, self.classes = encoder, tokenizer, classes
        self.length = min(length, tokenizer.model_max_length)
        self.head = nn.Sequential(
            nn.Dropout(dropout), nn.Linear(encoder.config.hidden_size, classes)
        )

    def basis(self) -> State:
        with tempfile.TemporaryDirectory() as folder:
            self.encoder.config.save_pretrained(folder)
            self.tokenizer.save_pretrained(folder)
            return {
                _FILE + path.name: np.fromfile(path, np.uint8) for path in Path(folder).iterdir()
            }

    def encode(self, texts: Texts) -> Sequences:
        return token_ids(self.tokenizer, texts.strings, self.length)

    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        lengths = lengths.clamp(min=1)[:, None]
        inside = torch.arange(ids.shape[1], device=ids.device) < lengths
        states = self.encoder(input_ids=ids, attention_mask=inside.long()).last_hidden_state
        return self.head((states * inside[..., None]).sum(1) / lengths)


def token_ids(tokenizer: Any, strings: pa.Array, length: int) -> Sequences:
    """Tokenise each text, and keep at most `length` tokens of it."""
    rows = []
    for first in range(0, len(strings), _TEXTS_AT_ONCE):
        some = strings[first : first + _TEXTS_AT_ONCE].to_pylist()
        some = [text[: _CHARACTERS_A_TOKEN * length] for text in some]
        rows += tokenizer(some, truncation=True, max_length=length)["input_ids"]
    lengths = np.array(list(map(len, rows)), np.int64)
    return Sequences(np.fromiter(chain(*rows), np.int32), lengths.cumsum() - lengths, lengths)


def pretrained_encoder(name: str, revision: str | None) -> tuple[Any, Any]:
    """Load an encoder and its tokenizer from a folder, or from the hub.

    A cached model is read as a folder, since by its name the library would still ask the hub.
    """
    if Path(name).is_dir():
        return _from_pretrained(name)
    if isinstance(config := try_to_load_from_cache(name, "config.json", revision=revision), str):
        with suppress(OSError, ValueError):  # some of its files have not been downloaded yet
            return _from_pretrained(str(Path(config).parent))
    return _from_pretrained(name, revision)


def _from_pretrained(name: str, revision: str | None = None) -> tuple[Any, Any]:
    with no_progress_bar():
        # With `use_kernels`, the library may fetch compiled code from the hub and run it.
        encoder = AutoModel.from_pretrained(
            name, revision=revision, dtype=torch.float32, use_kernels=False
        )
        tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
    if len(tokenizer) <= len(tokenizer.all_special_ids):  # every word would be read as unknown
        raise ValueError("its tokenizer's files are missing. Save the tokenizer beside the weights")
    return encoder, tokenizer


@contextmanager
def no_progress_bar() -> Iterator[None]:
    """Hide the library's progress bars for a block. The setting belongs to the caller's process."""
    shown = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        if shown:
            logging.enable_progress_bar()


def try_architecture(folder: Path) -> None:
    """Raise the library's error unless this kind of model turns token ids alone into states.

    The model is built on the `meta` device, so no weights are downloaded or held in memory.
    """
    config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    with torch.device("meta"), torch.no_grad():
        encoder = AutoModel.from_config(config, trust_remote_code=False).eval()
        with suppress(RuntimeError):  # it has asked for a value, which `meta` tensors do not have
            states = encoder(input_ids=torch.ones(1, 8, dtype=torch.long)).last_hidden_state
            if states.shape != (1, 8, config.hidden_size):
                raise ValueError("it does not give one state of its hidden_size for each token")


def saved_encoder(state: State) -> tuple[Any, Any]:
    """Build an untrained encoder and its tokenizer from the files in a classifier's state."""
    with tempfile.TemporaryDirectory() as folder:
        for name in state:
            if name.startswith(_FILE):
                state[name].tofile(Path(folder, Path(name.removeprefix(_FILE)).name))
        encoder = AutoModel.from_config(AutoConfig.from_pretrained(folder))
        return encoder, AutoTokenizer.from_pretrained(folder)
