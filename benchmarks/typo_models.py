"""The typo paper's models beside their plain forms: one-hot input, padded to a fixed length."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor, nn

import noise
from benchmarks.timing import line, timed
from trainables.model import Training
from trainables.models import MODELS
from trainables.texts import Texts
from trainables.vectors import WordVectors

KINDS = ("char-cnn", "fasttext-gru", "char-word-rnn", "char-word-attention")
MOST_DOCUMENTS = 1024


class Plain(nn.Module):
    """A network's own weights under PyTorch's own layers."""

    def __init__(self, network: Any, kind: str) -> None:
        super().__init__()
        self.network, self.kind = network, kind

    def inputs(self, texts: Texts) -> tuple[Tensor, Tensor]:
        """Prepared once: character ids, or for fasttext-gru word vectors; and lengths."""
        network, rows = self.network, np.arange(len(texts))
        documents = network.encode(texts)
        padded = documents.padded(rows, network.length)
        if self.kind != "char-cnn":
            padded = documents.describe(padded.ravel()).reshape(*padded.shape, -1)
        return torch.from_numpy(padded), torch.from_numpy(documents.lengths).clamp(min=1)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        network = self.network
        if self.kind == "char-cnn":
            return network.layers[1:](self.convolved(network.layers[0], inputs))
        if self.kind != "fasttext-gru":
            words = self.convolved(network.convolution, inputs.flatten(0, 1))
            inputs = words.unflatten(0, inputs.shape[:2])
        return network.head(network.summary(network.gru(inputs.transpose(0, 1))[0], lengths))

    def convolved(self, layer: Any, ids: Tensor) -> Tensor:
        one_hot = nn.functional.one_hot(ids, layer.embedding.num_embeddings).float()
        embedded = (one_hot @ layer.embedding.weight).transpose(1, 2)
        kernel = layer.taps.permute(2, 0, 1)
        responses = nn.functional.conv1d(embedded, kernel, layer.bias, layer.stride)
        return responses.relu().max(2).values


def plain(model: Any, training: Training) -> float:
    """One epoch. Gives its loss."""
    network = Plain(model.network(training), model.kind)
    (inputs, lengths), labels = network.inputs(training.texts), torch.from_numpy(training.labels)
    optimizer, total = torch.optim.Adam(network.parameters(), model.learning_rate), 0.0
    for batch in torch.randperm(len(labels)).split(model.batch_size):
        loss = nn.functional.cross_entropy(network(inputs[batch], lengths[batch]), labels[batch])
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), model.clip_norm)
        optimizer.step()
        total += loss.item() * len(batch)
    return total / len(labels)


def compare(texts: list[str], labels: list[str]) -> Iterator[str]:
    random = np.random.default_rng(0)
    rows = random.permutation(len(texts))[:MOST_DOCUMENTS]
    sample = [texts[row] for row in rows]
    classes, numbers = np.unique(labels, return_inverse=True)
    matrix = random.standard_normal((100_000, 300), np.float32)  # its values do not change the work
    vectors = WordVectors(pa.array(["the"], pa.large_string()), matrix, ngrams=(5, 5))
    training = Training(Texts.of(sample), numbers[rows], len(classes), vectors=vectors)
    for kind in KINDS:
        model = MODELS[kind](epochs=1, decay=False, clip_norm=0.1, learning_rate=1e-4)
        yield _compare(model, training, sample)


def _compare(model: Any, training: Training, sample: list[str]) -> str:
    ours, classifier = timed(lambda: model.fit(training), repeats=2)
    theirs, loss = timed(lambda: plain(model, training), repeats=2)
    same = abs(classifier.losses[0] / loss - 1) < 0.1
    network, table = model.network(training), pa.table({"text": sample})
    context = noise.prepare(table)
    fresh, _ = timed(
        lambda: network.encode(
            Texts.of(noise.apply(table, "typos", level=0.2, context=context)["text"])
        )
    )
    found = line(f"{model.kind} training", ours, "its plain form", theirs, same)
    return f"{found}. Fresh typos add {fresh / ours:.1%}"
