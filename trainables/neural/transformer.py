"""A Hugging Face encoder's network. The mean of its states serves encoders with no pooler too."""

import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoTokenizer

from trainables.model import State
from trainables.neural.hugging_face import mean_state, most_tokens, token_ids
from trainables.neural.network import Network
from trainables.sequences import Sequences
from trainables.texts import Texts

_FILE = "file."


class TransformerNetwork(Network[Sequences]):
    """An encoder, the mean of its last states, and a linear layer."""

    def __init__(
        self, encoder: Any, tokenizer: Any, classes: int, *, length: int, dropout: float
    ) -> None:
        super().__init__()
        self.encoder, self.tokenizer, self.classes = encoder, tokenizer, classes
        self.length = min(length, most_tokens(encoder, tokenizer))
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
        return self.head(mean_state(self.encoder, ids, lengths))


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
