"""A GRU over words. What tells such networks apart is where a word's vector comes from."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from trainables.neural.gru import states_of
from trainables.neural.network import Network
from trainables.sequences import Sequences
from trainables.texts import Texts
from trainables.utf8 import Indices

Describe = Callable[[Indices], NDArray[np.generic]]
"""From some words' numbers to a row for each, which is all that `embed` knows of it."""


@dataclass(frozen=True)
class Words(Sequences):
    """Documents as runs of word numbers, with a function that describes each word."""

    describe: Describe


class LastState(nn.Module):
    """Sums up a document by the GRU's state after its last word."""

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        return states[lengths - 1, torch.arange(len(lengths), device=lengths.device)]


class Attention(nn.Module):
    """The states, weighted by how well tanh(W h + b) agrees with a learnt context vector."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.key, self.context = nn.Linear(size, size), nn.Linear(size, 1, bias=False)

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        padding = torch.arange(len(states), device=lengths.device)[:, None] >= lengths
        agreement = self.context(self.key(states).tanh()).squeeze(2)
        weights = agreement.masked_fill(padding, -torch.inf).softmax(0)
        return (weights[..., None] * states).sum(0)


class RecurrentNetwork(Network[Words]):
    """Each distinct word of a batch is embedded once. An empty text is read as one empty word."""

    def __init__(
        self, gru: nn.GRU, summary: nn.Module, dropout: float, length: int, classes: int
    ) -> None:
        super().__init__()
        self.gru, self.summary, self.length, self.classes = gru, summary, length, classes
        self.head = nn.Sequential(nn.Dropout(dropout), nn.Linear(gru.hidden_size, classes))

    @abstractmethod
    def describer(self, words: pa.Array) -> Describe: ...

    def embed(self, descriptions: Tensor) -> Tensor:
        return descriptions

    def encode(self, texts: Texts) -> Words:
        tokens = texts.punctuated_tokens
        words = pa.concat_arrays([pa.array([""], pa.large_string()), tokens.words])
        lengths = np.minimum(tokens.lengths, self.length)
        return Words(tokens.ids + 1, tokens.starts, lengths, self.describer(words))

    def logits(self, documents: Words, rows: Indices) -> Tensor:
        # In order of appearance. Their numbers would let other rows of the set sway the rounding.
        padded = documents.padded(rows, 1).T
        coded = pa.array(padded.ravel()).dictionary_encode()
        words = coded.dictionary.to_numpy()
        slots = coded.indices.to_numpy().astype(np.int64).reshape(padded.shape)
        arrays = documents.describe(words), slots, np.maximum(documents.lengths[rows], 1)
        return self(*map(self.tensor, arrays))

    def forward(self, descriptions: Tensor, slots: Tensor, lengths: Tensor) -> Tensor:
        states = states_of(self.gru, self.embed(descriptions), slots)
        return self.head(self.summary(states, lengths))
