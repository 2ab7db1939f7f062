"""The training loop that all neural models share."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from trainables.model import Classifier, Scores, Training
from trainables.neural.adam import Adam
from trainables.neural.batches import Sequences, by_length, shuffled
from trainables.texts import Texts
from trainables.tokens import Indices


class Network(nn.Module, ABC):
    """`forward(ids, lengths)` gives logits that depend on neither padding nor batch mates."""

    classes: int
    least_width: int = 1

    @abstractmethod
    def encode(self, texts: Texts) -> Sequences: ...

    def logits(self, documents: Sequences, rows: Indices) -> Tensor:
        device = next(self.parameters()).device
        ids = torch.as_tensor(documents.padded(rows, self.least_width), device=device)
        return self(ids, torch.as_tensor(documents.lengths[rows], device=device))


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_size: int
    learning_rate: float  # at the first step; it falls in a straight line to 0


def train(build: Callable[[], Network], training: Training, schedule: Schedule) -> Classifier:
    torch.set_num_threads(training.threads)
    torch.manual_seed(training.seed)
    random = np.random.default_rng(training.seed)
    network = build().to(training.device)
    optimizer = Adam(network)
    documents = network.encode(training.texts)
    labels = torch.tensor(training.labels, device=training.device)

    losses = []
    for epoch in range(schedule.epochs):
        batches = shuffled(documents.lengths, schedule.batch_size, random)
        total = torch.zeros((), device=training.device)  # read once an epoch: a GPU need not wait
        for number, rows in enumerate(batches):
            loss = nn.functional.cross_entropy(network.logits(documents, rows), labels[rows])
            loss.backward()
            progress = (epoch + number / len(batches)) / schedule.epochs
            optimizer.step(schedule.learning_rate * (1 - progress))
            total += loss.detach() * len(rows)
        losses.append(total.item() / len(labels))
        if not math.isfinite(losses[-1]):
            raise ArithmeticError(f"the loss diverged in epoch {epoch + 1}; lower learning_rate")
    return _NetworkClassifier(network.eval(), schedule.batch_size, tuple(losses))


@dataclass
class _NetworkClassifier(Classifier):
    network: Network
    batch_size: int
    losses: tuple[float, ...] = ()

    @torch.inference_mode()
    def scores(self, texts: Texts) -> Scores:
        documents = self.network.encode(texts)
        scores = np.empty((len(texts), self.network.classes), np.float32)
        for rows in by_length(documents.lengths, np.arange(len(texts)), self.batch_size):
            scores[rows] = self.network.logits(documents, rows).softmax(1).cpu().numpy()
        return scores
