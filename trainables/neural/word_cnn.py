"""The word CNN's network (Kim 2014, with one window size)."""

from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, embedding_bag, max_pool2d

from trainables.neural.batches import Sequences
from trainables.neural.loop import Network
from trainables.texts import Texts
from trainables.vectors import WordVectors
from trainables.vocabulary import Vocabulary

if TYPE_CHECKING:
    from trainables.models.word_cnn import WordCnn


class WordCnnNetwork(Network):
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
            self.embedding.weight.data[1:][known] = torch.from_numpy(found.matrix)
        self.convolution = nn.Conv1d(dim, model.filters, model.window)
        self.head = nn.Sequential(nn.ReLU())
        width = model.filters
        for _ in range(model.dense_layers):
            self.head.extend([nn.Linear(width, model.dense_size), nn.ReLU()])
            width = model.dense_size
        self.head.extend([nn.Dropout(model.dropout), nn.Linear(width, classes)])

    def encode(self, texts: Texts) -> Sequences:
        tokens = texts.tokens
        ids = (self.vocabulary.places(tokens) + 1)[tokens.ids]
        return Sequences(ids, tokens.starts, np.minimum(tokens.lengths, self.length))

    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        return self.head(self._convolve_and_pool(ids, lengths))

    def _convolve_and_pool(self, ids: Tensor, lengths: Tensor) -> Tensor:
        """Each filter's highest response in each document.

        Only the winning window reaches the output, so only it needs gradients: the search runs
        without them, and the winners are run again. This is exact.
        """
        kernel = self.convolution.weight.permute(0, 2, 1)  # filter, place in the window, dim
        windows = ids.unfold(1, kernel.shape[1], 1)  # document, start, place in the window
        starts = self._winning_starts(ids, lengths)
        winners = windows[torch.arange(len(ids), device=ids.device)[:, None], starts]
        words, slots = torch.unique(winners, return_inverse=True)
        vectors = embedding(slots, self.embedding(words))
        return (vectors * kernel).sum((2, 3)) + self.convolution.bias

    @torch.no_grad()
    def _winning_starts(self, ids: Tensor, lengths: Tensor) -> Tensor:
        """Where each filter responds most, for each document.

        A response is a sum of one term for each word of the window. The terms are computed once
        for each distinct word of the batch, and then only looked up and added.
        """
        filters, dim, window = self.convolution.weight.shape
        words, slots = torch.unique(ids, return_inverse=True)
        kernel = self.convolution.weight.permute(1, 2, 0).reshape(dim, window * filters)
        terms = (self.embedding(words) @ kernel).view(-1, filters)

        bags = slots.unfold(1, window, 1) * window + torch.arange(window, device=ids.device)
        documents, starts = bags.shape[:2]
        # A window that would reach into the padding repeats the first one, so it changes nothing.
        beyond = torch.arange(starts, device=ids.device) > (lengths - window)[:, None]
        bags = torch.where(beyond[..., None], bags[:, :1], bags)
        responses = embedding_bag(bags.reshape(-1, window), terms, mode="sum")

        # Pooling a channels-last image is vectorised, and argmax along a middle axis is not.
        image = responses.view(documents, starts, 1, filters).permute(0, 3, 1, 2)
        best = max_pool2d(image, (starts, 1), return_indices=True)[1].view(documents, filters)
        return best.masked_fill(beyond.gather(1, best), 0)
