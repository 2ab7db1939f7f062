"""The training loop that all neural models share."""

import io
import json
import math
from collections.abc import Callable
from contextlib import nullcontext
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch

from trainables.model import Classifier, Training
from trainables.neural.adam import Adam
from trainables.neural.batches import shuffled
from trainables.neural.gpu import sent
from trainables.neural.losses import loss_of
from trainables.neural.network import Network, NetworkClassifier
from trainables.neural.options import LoopOptions
from trainables.neural.torch_globals import using_gpu_settings, using_seed, using_threads
from trainables.utf8 import Indices

BuildNetwork = Callable[[Training], Network[Any]]

_VALIDATION_SHARE = 0.1


def train(build: BuildNetwork, options: LoopOptions, training: Training) -> Classifier:
    """Build a network and train it. PyTorch's random state and settings stay as they were."""
    with (
        using_threads(training.threads),
        using_seed(training.seed, training.device),
        using_gpu_settings() if training.device == "cuda" else nullcontext(),
    ):
        return _train(build, options, training)


def _train(build: BuildNetwork, options: LoopOptions, training: Training) -> Classifier:
    random = np.random.default_rng(training.seed)
    training, validation = set_aside(training, random) if options.patience else (training, None)
    network = build(training).to(training.device)
    stopping = EarlyStopping(network, validation, options) if validation else None
    optimizer = Adam(network)
    state = LoopState(optimizer, stopping, random, training.device)
    if training.checkpoint and (dumped := training.checkpoint.load()):
        state.restore(dumped)
    documents = network.encode(training.texts)
    targets = Targets(training, options)

    epochs, losses = options.epochs or options.default_epochs(len(targets)), state.losses
    for epoch in range(len(losses), epochs):
        if epoch and training.fresh:
            documents = network.encode(training.fresh(epoch))
        network.train()
        batches = shuffled(documents.lengths, options.batch_size, random)
        total = torch.zeros((), device=training.device)  # read once an epoch: a GPU need not wait
        for number, rows in enumerate(batches):
            loss = targets.loss(network.logits(documents, rows), rows)
            loss.backward()
            fallen = (epoch + number / len(batches)) / epochs if options.decay else 0
            optimizer.step(options.learning_rate * (1 - fallen), options.clip_norm)
            total += loss.detach() * len(rows)
        losses.append(total.item() / len(targets))
        if not math.isfinite(losses[-1]):
            raise ArithmeticError(f"the loss diverged in epoch {epoch + 1}; lower learning_rate")
        if stopping and stopping.is_due():
            break
        if training.checkpoint and epoch + 1 < epochs:
            training.checkpoint.offer(state.dump)
    if stopping:
        stopping.restore_best()
    return NetworkClassifier(network, options.batch_size, tuple(losses), training.threads)


class Targets:
    """Weights are scaled to a mean of 1, so that their scale does not act as a learning rate."""

    def __init__(self, training: Training, options: LoopOptions) -> None:
        self._labels, self._options = torch.tensor(training.labels), options
        self._weights = None
        if training.weights is not None:
            self._weights = torch.tensor(training.weights / training.weights.mean())

    def __len__(self) -> int:
        return len(self._labels)

    def loss(self, logits: torch.Tensor, rows: Indices | slice = slice(None)) -> torch.Tensor:
        """Give the mean loss of these rows."""
        labels = sent(self._labels[rows], logits.device)
        if self._weights is None:
            return loss_of(logits, labels, self._options, "mean")
        losses = loss_of(logits, labels, self._options, "none")
        return (losses * sent(self._weights[rows], logits.device)).mean()


def set_aside(training: Training, random: np.random.Generator) -> tuple[Training, Training | None]:
    """Split off rows to validate on, unless all texts are the same. Copies stay together."""
    if (groups := training.groups) is None:
        groups = training.texts.strings.dictionary_encode().indices.to_numpy()
    distinct, places = np.unique(groups, return_inverse=True)
    if (count := len(distinct)) < 2:
        return training, None
    aside = (random.permutation(count) < _VALIDATION_SHARE * count)[places]
    return training.take(np.flatnonzero(~aside)), training.take(np.flatnonzero(aside))


class EarlyStopping:
    """Follows the validation loss, and keeps the weights of the best epoch."""

    def __init__(self, network: Network[Any], validation: Training, options: LoopOptions) -> None:
        self._network, self._options = network, options
        self._documents = network.encode(validation.texts)
        self._targets = Targets(validation, options)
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


@dataclass
class LoopState:
    """All that an epoch changes, so that a fit can go on after an interruption."""

    optimizer: Adam
    stopping: EarlyStopping | None
    random: np.random.Generator
    device: str
    losses: list[float] = field(default_factory=list)  # one for each finished epoch

    def dump(self) -> bytes:
        file = io.BytesIO()
        on_gpu = torch.cuda.get_rng_state() if self.device == "cuda" else torch.empty(0)
        np.savez(
            file,
            *(tensor.numpy(force=True) for tensor in self._tensors),
            losses=self.losses,
            batches=json.dumps(self.random.bit_generator.state),
            dropout=torch.get_rng_state().numpy(),
            gpu_dropout=on_gpu.numpy(),
        )
        return file.getvalue()

    @torch.no_grad()
    def restore(self, dumped: bytes) -> None:
        arrays = np.load(io.BytesIO(dumped))
        for number, tensor in enumerate(self._tensors):
            tensor.copy_(torch.from_numpy(arrays[f"arr_{number}"]))
        self.losses = arrays["losses"].tolist()
        self.random.bit_generator.state = json.loads(arrays["batches"].item())
        torch.set_rng_state(torch.from_numpy(arrays["dropout"]))
        if self.device == "cuda" and len(on_gpu := arrays.get("gpu_dropout", [])):
            torch.cuda.set_rng_state(torch.from_numpy(on_gpu))  # a fit may have begun on a CPU

    @property
    def _tensors(self) -> list[torch.Tensor]:
        return self.optimizer.state + (self.stopping.state if self.stopping else [])
