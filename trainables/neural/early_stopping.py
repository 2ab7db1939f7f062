"""Stopping by a validation part of the training rows."""

import math
from copy import deepcopy
from typing import Any

import numpy as np
import torch

from trainables.model import Training
from trainables.neural.network import Network
from trainables.neural.options import LoopOptions
from trainables.neural.targets import Targets

_SHARE = 0.1


def set_aside(training: Training, random: np.random.Generator) -> tuple[Training, Training | None]:
    """Split off rows to validate on, unless all texts are the same. Copies stay together."""
    distinct = training.texts.strings.dictionary_encode()
    count = len(distinct.dictionary)
    if count < 2:
        return training, None
    aside = (random.permutation(count) < _SHARE * count)[distinct.indices.to_numpy()]
    return training.take(np.flatnonzero(~aside)), training.take(np.flatnonzero(aside))


class EarlyStopping:
    """Follows the validation loss, and keeps the weights of the best epoch."""

    def __init__(self, network: Network[Any], validation: Training, options: LoopOptions) -> None:
        self._network, self._options = network, options
        self._documents = network.encode(validation.texts)
        self._targets = Targets(validation)
        self._lowest, self._waited = torch.tensor(math.inf), torch.tensor(0)
        self._best = deepcopy(network.state_dict())

    @property
    def state(self) -> list[torch.Tensor]:
        return [self._lowest, self._waited, *self._best.values()]

    def is_due(self) -> bool:
        """Measure the loss, and say whether training should stop. Call this after each epoch."""
        logits = self._network.predict(self._documents, self._options.batch_size)
        loss = self._targets.loss(logits)
        self._waited += 1
        if loss < self._lowest:
            self._lowest, self._waited = loss, torch.tensor(0)
            self._best = deepcopy(self._network.state_dict())
        return bool(self._waited >= self._options.patience)

    def restore_best(self) -> None:
        self._network.load_state_dict(self._best)
