"""A Hugging Face encoder's network. The mean of its states serves encoders with no pooler too."""

import tempfile
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging

from trainables.model import State
from trainables.neural.network import Network
from trainables.sequences import Sequences
from trainables.texts import Texts

if TYPE_CHECKING:
    from trainables.models.transformer import Transformer

_FILE = "file."
_TEXTS_AT_ONCE = 1000
_CHARACTERS_A_TOKEN = 50  # far more than any has, so that a huge text is not tokenised whole


class TransformerNetwork(Network[Sequences]):
    def __init__(self, model: "Transformer", encoder: Any, tokenizer: Any, classes: int) -> None:
        super().__init__()
        self.encoder, self.tokenizer, self.classes = encoder, tokenizer, classes
        self.length = min(model.length, tokenizer.model_max_length)
        self.head = nn.Sequential(
            nn.Dropout(model.dropout), nn.Linear(encoder.config.hidden_size, classes)
        )

    @classmethod
    def pretrained(cls, model: "Transformer", classes: int) -> "TransformerNetwork":
        logging.disable_progress_bar()
        revision = None if Path(model.encoder).is_dir() else model.revision
        encoder = AutoModel.from_pretrained(model.encoder, revision=revision, dtype=torch.float32)
        tokenizer = AutoTokenizer.from_pretrained(model.encoder, revision=revision)
        return cls(model, encoder, tokenizer, classes)

    def basis(self) -> State:
        with tempfile.TemporaryDirectory() as folder:
            self.encoder.config.save_pretrained(folder)
            self.tokenizer.save_pretrained(folder)
            return {
                _FILE + path.name: np.fromfile(path, np.uint8) for path in Path(folder).iterdir()
            }

    @classmethod
    def from_basis(cls, model: "Transformer", state: State, classes: int) -> "TransformerNetwork":
        with tempfile.TemporaryDirectory() as folder:
            for name in state:
                if name.startswith(_FILE):
                    state[name].tofile(Path(folder, Path(name.removeprefix(_FILE)).name))
            encoder = AutoModel.from_config(AutoConfig.from_pretrained(folder))
            return cls(model, encoder, AutoTokenizer.from_pretrained(folder), classes)

    def encode(self, texts: Texts) -> Sequences:
        strings, rows = texts.strings, []
        for first in range(0, len(strings), _TEXTS_AT_ONCE):
            some = strings[first : first + _TEXTS_AT_ONCE].to_pylist()
            some = [text[: _CHARACTERS_A_TOKEN * self.length] for text in some]
            rows += self.tokenizer(some, truncation=True, max_length=self.length)["input_ids"]
        lengths = np.array(list(map(len, rows)), np.int64)
        return Sequences(np.fromiter(chain(*rows), np.int32), lengths.cumsum() - lengths, lengths)

    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        lengths = lengths.clamp(min=1)[:, None]
        inside = torch.arange(ids.shape[1], device=ids.device) < lengths
        states = self.encoder(input_ids=ids, attention_mask=inside.long()).last_hidden_state
        return self.head((states * inside[..., None]).sum(1) / lengths)
