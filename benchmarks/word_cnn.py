import numpy as np
import torch
from torch import nn

from benchmarks.timing import line, timed
from trainables.model import Training
from trainables.models.word_cnn import WordCnn
from trainables.neural.word_cnn import WordCnnNetwork
from trainables.texts import Texts
from trainables.vocabulary import Vocabulary

MODEL = WordCnn(epochs=2)
MOST_DOCUMENTS = 4000


def plain(training: Training) -> float:
    """The same layers, padded to one length, under `torch.optim`. Gives the last loss."""
    tokens = training.texts.tokens
    length = int(np.ceil(np.percentile(tokens.lengths, MODEL.length_percentile)))
    network = WordCnnNetwork(MODEL, Vocabulary.of(tokens, MODEL.min_df), length, training.classes)
    rows = np.arange(len(training.texts))
    ids = torch.from_numpy(network.encode(training.texts).padded(rows, length))
    labels = torch.from_numpy(training.labels)
    embedding, *dense = network.parameters()
    optimizers = [
        torch.optim.SparseAdam([embedding], MODEL.learning_rate),
        torch.optim.Adam(dense, MODEL.learning_rate),
    ]
    epochs = [torch.randperm(len(ids)).split(MODEL.batch_size) for _ in range(MODEL.epochs or 0)]
    steps = sum(map(len, epochs))
    schedules = [torch.optim.lr_scheduler.LinearLR(each, 1, 0, steps) for each in optimizers]
    for batches in epochs:
        total = 0.0
        for batch in batches:
            responses = network.convolution(network.embedding(ids[batch]).transpose(1, 2))
            loss = nn.functional.cross_entropy(network.head(responses.max(2).values), labels[batch])
            network.zero_grad()
            loss.backward()
            for each in (*optimizers, *schedules):
                each.step()
            total += loss.item() * len(batch)
    return total / len(ids)


def compare(texts: list[str], labels: list[str]) -> str:
    rows = np.random.default_rng(0).permutation(len(texts))[:MOST_DOCUMENTS]
    classes, numbers = np.unique(labels, return_inverse=True)
    training = Training(Texts.of(texts).take(rows), numbers[rows], len(classes))
    ours, classifier = timed(lambda: MODEL.fit(training), repeats=2)
    theirs, loss = timed(lambda: plain(training), repeats=1)
    same = abs(classifier.losses[-1] / loss - 1) < 0.1
    return line("Word CNN training", ours, "a plain PyTorch loop", theirs, same)
