"""The word CNN's network (Kim 2014, with one window size)."""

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


class WordCnnNetwork(Network[Sequences]):
    """Word vectors, a convolution with global max pooling, and dense layers."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        length: int,
        classes: int,
        vectors: WordVectors | None = None,
        *,
        dim: int,
        filters: int,
        window: int,
        dense_layers: int,
        dense_size: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.vocabulary, self.classes = vocabulary, classes
        self.least_width, self.length = window, max(length, window)

        dim = vectors.dim if vectors else dim
        # Unknown words share the padding's vector, which stays zero.
        self.embedding = nn.Embedding(len(vocabulary) + 1, dim, padding_idx=0, sparse=True)
        nn.init.uniform_(self.embedding.weight[1:], -0.05, 0.05)
        if vectors:
            known, found = vectors.lookup(vocabulary.words)
            self.embedding.weight.data[1:][torch.from_numpy(known)] = torch.from_numpy(found.matrix)
        self.convolution = nn.Conv1d(dim, filters, window)
        self.head = nn.Sequential(nn.ReLU())
        width = filters
        for _ in range(dense_layers):
            self.head.extend([nn.Linear(width, dense_size), nn.ReLU()])
            width = dense_size
        self.head.extend([nn.Dropout(dropout), nn.Linear(width, classes)])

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
