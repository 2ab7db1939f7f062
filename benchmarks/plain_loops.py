"""Each neural model as PyTorch's own layers and optimisers have it, padded to one length."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from trainables.model import Training
from trainables.texts import Texts


class Plain(nn.Module):
    """A network's own weights, without its fast paths."""

    def __init__(self, network: Any, kind: str) -> None:
        super().__init__()
        self.network, self.kind = network, kind
        self.losses: list[float] = []  # one for each epoch

    def inputs(self, texts: Texts) -> tuple[Tensor, Tensor]:
        """Prepared once: ids, or for fasttext-gru word vectors; and lengths."""
        documents = self.network.encode(texts)
        padded = documents.padded(np.arange(len(texts)), self.network.length)
        if not self.kind.endswith("cnn"):
            padded = documents.describe(padded.ravel()).reshape(*padded.shape, -1)
        return torch.from_numpy(padded), torch.from_numpy(documents.lengths).clamp(min=1)

    @torch.no_grad()
    def scores(self, texts: Texts) -> np.ndarray:
        batches = zip(*(each.split(256) for each in self.inputs(texts)), strict=True)
        return torch.cat([self.eval()(*batch) for batch in batches]).numpy()

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        network = self.network
        if self.kind == "word-cnn":
            responses = network.convolution(network.embedding(inputs).transpose(1, 2))
            return network.head(responses.max(2).values)
        if self.kind == "char-cnn":
            return network.layers[1:](self.convolved(network.layers[0], inputs))
        if self.kind != "fasttext-gru":
            words = self.convolved(network.convolution, inputs.flatten(0, 1))
            inputs = words.unflatten(0, inputs.shape[:2])
        return network.head(network.summary(network.gru(inputs.transpose(0, 1))[0], lengths))

    def convolved(self, layer: Any, ids: Tensor) -> Tensor:
        embedded, kernel = layer.embedding(ids).transpose(1, 2), layer.taps.permute(2, 0, 1)
        responses = nn.functional.conv1d(embedded, kernel, layer.bias, layer.stride)
        return responses.max(2).values.relu()


def plain_fit(model: Any, training: Training) -> Plain:
    torch.manual_seed(training.seed)
    network = Plain(model.network(training), model.kind).to(training.device)
    data = *network.inputs(training.texts), torch.from_numpy(training.labels)
    inputs, lengths, labels = (each.to(training.device) for each in data)
    dense = list(network.parameters())
    sparse = [dense.pop(0)] if model.kind == "word-cnn" else []
    optimizers = [torch.optim.Adam(dense, model.learning_rate)]
    optimizers += [torch.optim.SparseAdam([each], model.learning_rate) for each in sparse]
    epochs = [torch.randperm(len(labels)).split(model.batch_size) for _ in range(model.epochs)]
    steps = sum(map(len, epochs))
    schedules = [torch.optim.lr_scheduler.LinearLR(each, 1, 0, steps) for each in optimizers]
    for batches in epochs:
        total = 0
        for batch in batches:
            loss = nn.functional.cross_entropy(
                network(inputs[batch], lengths[batch]), labels[batch]
            )
            network.zero_grad()
            loss.backward()
            if model.clip_norm:
                nn.utils.clip_grad_norm_(dense, model.clip_norm)
            for each in (*optimizers, *schedules):
                each.step()
            total += loss.detach() * len(batch)
        network.losses.append(float(total) / len(labels))
    return network
