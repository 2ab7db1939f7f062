"""A trained network as a classifier."""

from dataclasses import dataclass
from typing import Any

import torch

from trainables.model import Classifier, ClassScores, State
from trainables.neural.network import Network
from trainables.neural.torch_globals import using_threads
from trainables.texts import Texts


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

    def state(self) -> State:
        weights = self.network.state_dict().items()
        return self.network.basis() | {name: each.numpy(force=True) for name, each in weights}

    @classmethod
    def restore(cls, network: Network[Any], batch_size: int, state: State) -> "NetworkClassifier":
        network.load_state_dict({name: torch.tensor(state[name]) for name in network.state_dict()})
        return cls(network, batch_size)
