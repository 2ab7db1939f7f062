"""The labels and weights of a network's training rows, and the loss that they define."""

import torch
from torch.nn.functional import cross_entropy

from trainables.model import Training
from trainables.neural.gpu import sent
from trainables.utf8 import Indices


class Targets:
    """Weights are scaled to a mean of 1, so that their scale does not act as a learning rate."""

    def __init__(self, training: Training) -> None:
        self._labels = torch.tensor(training.labels)
        self._weights = None
        if training.weights is not None:
            self._weights = torch.tensor(training.weights / training.weights.mean())

    def __len__(self) -> int:
        return len(self._labels)

    def loss(self, logits: torch.Tensor, rows: Indices | slice = slice(None)) -> torch.Tensor:
        """Give the mean cross-entropy of these rows."""
        labels = sent(self._labels[rows], logits.device)
        if self._weights is None:
            return cross_entropy(logits, labels)
        losses = cross_entropy(logits, labels, reduction="none")
        return (losses * sent(self._weights[rows], logits.device)).mean()
