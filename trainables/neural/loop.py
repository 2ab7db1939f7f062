"""The training loop that all neural models share."""

import math
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import numpy as np
import torch

from trainables.model import Classifier, Training
from trainables.neural.adam import Adam
from trainables.neural.batches import shuffled
from trainables.neural.classifier import NetworkClassifier
from trainables.neural.early_stopping import EarlyStopping, set_aside
from trainables.neural.network import Network
from trainables.neural.options import LoopOptions
from trainables.neural.state import LoopState
from trainables.neural.targets import Targets
from trainables.neural.torch_globals import using_gpu_settings, using_seed, using_threads

BuildNetwork = Callable[[Training], Network[Any]]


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
    targets = Targets(training)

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
