"""The labels and weights of a network's training rows, and the loss that they define."""

import torch
from torch.nn.functional import cross_entropy

from trainables.model import Training
from trainables.utf8 import Indices


class Targets:
    """Weights are scaled to a mean of 1, so that their scale does not act as a learning rate."""

    def __init__(self, training: Training, device: str) -> None:
        self._labels = torch.tensor(training.labels, device=device)
        self._weights = None
        if training.weights is not None:
            self._weights = torch.tensor(training.weights / training.weights.mean(), device=device)

    def __len__(self) -> int:
        return len(self._labels)

    def loss(self, logits: torch.Tensor, rows: Indices | slice = slice(None)) -> torch.Tensor:
        """Give the mean cross-entropy of these rows."""
        if self._weights is None:
            return cross_entropy(logits, self._labels[rows])
        losses = cross_entropy(logits, self._labels[rows], reduction="none")
        return (losses * self._weights[rows]).mean()
