"""The training loop that all neural models share."""

import math

import numpy as np
import torch
from torch import nn

from trainables.model import Classifier, Training
from trainables.neural.adam import Adam
from trainables.neural.batches import shuffled
from trainables.neural.classifier import NetworkClassifier
from trainables.neural.early_stopping import EarlyStopping, set_aside
from trainables.neural.model import NeuralModel
from trainables.neural.state import LoopState


def train(model: NeuralModel, training: Training) -> Classifier:
    torch.set_num_threads(training.threads)
    torch.manual_seed(training.seed)
    random = np.random.default_rng(training.seed)
    training, validation = set_aside(training, random) if model.patience else (training, None)
    network = model.network(training).to(training.device)
    stopping = EarlyStopping(network, validation, model) if validation else None
    optimizer = Adam(network)
    state = LoopState(optimizer, stopping, random)
    if training.checkpoint and (dumped := training.checkpoint.load()):
        state.restore(dumped)
    documents = network.encode(training.texts)
    labels = torch.tensor(training.labels, device=training.device)

    epochs, losses = model.epochs or model.default_epochs(len(labels)), state.losses
    for epoch in range(len(losses), epochs):
        if epoch and training.fresh:
            documents = network.encode(training.fresh(epoch))
        network.train()
        batches = shuffled(documents.lengths, model.batch_size, random)
        total = torch.zeros((), device=training.device)  # read once an epoch: a GPU need not wait
        for number, rows in enumerate(batches):
            loss = nn.functional.cross_entropy(network.logits(documents, rows), labels[rows])
            loss.backward()
            fallen = (epoch + number / len(batches)) / epochs if model.decay else 0
            optimizer.step(model.learning_rate * (1 - fallen), model.clip_norm)
            total += loss.detach() * len(rows)
        losses.append(total.item() / len(labels))
        if not math.isfinite(losses[-1]):
            raise ArithmeticError(f"the loss diverged in epoch {epoch + 1}; lower learning_rate")
        if stopping and stopping.is_due():
            break
        if training.checkpoint and epoch + 1 < epochs:
            training.checkpoint.offer(state.dump)
    if stopping:
        stopping.restore_best()
    return NetworkClassifier(network, model.batch_size, tuple(losses))
