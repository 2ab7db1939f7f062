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
    """The same layers, padded to one length, under `torch.optim.Adam`. Gives the last loss."""
    tokens = training.texts.tokens
    length = int(np.ceil(np.percentile(tokens.lengths, MODEL.length_percentile)))
    network = WordCnnNetwork(MODEL, Vocabulary.of(tokens, MODEL.min_df), length, training.classes)
    network.embedding.sparse = False
    rows = np.arange(len(training.texts))
    ids = torch.from_numpy(network.encode(training.texts).padded(rows, length))
    labels = torch.from_numpy(training.labels)
    optimizer = torch.optim.Adam(network.parameters(), MODEL.learning_rate)
    epochs = [torch.randperm(len(ids)).split(MODEL.batch_size) for _ in range(MODEL.epochs or 0)]
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, sum(map(len, epochs)))
    for batches in epochs:
        total = 0.0
        for batch in batches:
            responses = network.convolution(network.embedding(ids[batch]).transpose(1, 2))
            loss = nn.functional.cross_entropy(network.head(responses.max(2).values), labels[batch])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
            total += loss.item() * len(batch)
    return total / len(ids)


def compare(texts: list[str], labels: list[str]) -> str:
    rows = np.random.default_rng(0).permutation(len(texts))[:MOST_DOCUMENTS]
    classes, numbers = np.unique(labels, return_inverse=True)
    training = Training(Texts.of(texts).take(rows), numbers[rows], len(classes))
    ours, classifier = timed(lambda: MODEL.fit(training), repeats=2)
    theirs, loss = timed(lambda: plain(training), repeats=1)
    same = abs(classifier.losses[-1] / loss - 1) < 0.15
    return line("Word CNN training", ours, "a plain PyTorch loop", theirs, same)
