"""The word CNN's network (Kim 2014, with one window size)."""

from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor, nn

from trainables.model import State
from trainables.neural.network import Network
from trainables.neural.pooled_convolution import pooled_convolution
from trainables.sequences import Sequences
from trainables.texts import Texts
from trainables.vectors import WordVectors
from trainables.vocabulary import Vocabulary

if TYPE_CHECKING:
    from trainables.models.word_cnn import WordCnn


class WordCnnNetwork(Network[Sequences]):
    def __init__(
        self,
        model: "WordCnn",
        vocabulary: Vocabulary,
        length: int,
        classes: int,
        vectors: WordVectors | None = None,
    ) -> None:
        super().__init__()
        self.vocabulary, self.classes = vocabulary, classes
        self.least_width, self.length = model.window, max(length, model.window)

        dim = vectors.dim if vectors else model.dim
        # Unknown words share the padding's vector, which stays zero.
        self.embedding = nn.Embedding(len(vocabulary) + 1, dim, padding_idx=0, sparse=True)
        nn.init.uniform_(self.embedding.weight[1:], -0.05, 0.05)
        if vectors:
            known, found = vectors.lookup(vocabulary.words)
            self.embedding.weight.data[1:][torch.from_numpy(known)] = torch.from_numpy(found.matrix)
        self.convolution = nn.Conv1d(dim, model.filters, model.window)
        self.head = nn.Sequential(nn.ReLU())
        width = model.filters
        for _ in range(model.dense_layers):
            self.head.extend([nn.Linear(width, model.dense_size), nn.ReLU()])
            width = model.dense_size
        self.head.extend([nn.Dropout(model.dropout), nn.Linear(width, classes)])

    def basis(self) -> State:
        return {"words": self.vocabulary.words.to_pylist(), "length": self.length}

    def encode(self, texts: Texts) -> Sequences:
        tokens = texts.tokens
        ids = (self.vocabulary.places(tokens) + 1)[tokens.ids]
        return Sequences(ids, tokens.starts, np.minimum(tokens.lengths, self.length))

    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        pooled = pooled_convolution(self.embedding.weight, self.convolution.weight, ids, lengths)
        assert self.convolution.bias is not None
        return self.head(pooled + self.convolution.bias)
