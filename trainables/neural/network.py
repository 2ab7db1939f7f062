"""What the training loop needs from every network."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from trainables.model import Classifier, ClassScores, State
from trainables.neural.batches import by_length
from trainables.neural.gpu import sent
from trainables.neural.torch_globals import using_threads
from trainables.sequences import Sequences
from trainables.texts import Texts
from trainables.utf8 import Indices

S = TypeVar("S", bound=Sequences)


class Network(nn.Module, ABC, Generic[S]):
    """A text classifier in PyTorch. Padding and the rest of a batch never change a row's logits."""

    classes: int
    least_width: int = 1

    @abstractmethod
    def encode(self, texts: Texts) -> S: ...

    @abstractmethod
    def basis(self) -> State:
        """Give what it took from the training rows other than weights, such as its vocabulary."""

    def logits(self, documents: S, rows: Indices) -> Tensor:
        ids = documents.padded(rows, self.least_width)
        return self(self.tensor(ids), self.tensor(documents.lengths[rows]))

    @torch.inference_mode()
    def predict(self, documents: S, batch_size: int) -> Tensor:
        """Give all documents' logits, without dropout, as a tensor on the CPU."""
        self.eval()
        logits = torch.empty(len(documents.lengths), self.classes, device=self.device)
        for rows in by_length(documents.lengths, np.arange(len(logits)), batch_size):
            logits[self.tensor(rows)] = self.logits(documents, rows)
        return logits.cpu()

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def tensor(self, array: NDArray[np.generic]) -> Tensor:
        return sent(array, self.device)


@dataclass
class NetworkClassifier(Classifier):
    """Its scores are the softmax of the network's logits."""

    network: Network[Any]
    batch_size: int
    losses: tuple[float, ...] = ()
    threads: int | None = None  # as in training; a loaded classifier uses those of the process

    def scores(self, texts: Texts) -> ClassScores:
        with using_threads(self.threads):
            logits = self.network.predict(self.network.encode(texts), self.batch_size)
            return logits.softmax(1).numpy()

    def move_to(self, device: str) -> str:
        self.network.to(device)
        return device

    def state(self) -> State:
        weights = self.network.state_dict().items()
        return self.network.basis() | {name: each.numpy(force=True) for name, each in weights}

    @classmethod
    def restore(cls, network: Network[Any], batch_size: int, state: State) -> "NetworkClassifier":
        network.load_state_dict({name: torch.tensor(state[name]) for name in network.state_dict()})
        return cls(network, batch_size)
