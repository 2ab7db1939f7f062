from copy import deepcopy

import numpy as np
import pyarrow as pa
import pytest
import torch

from trainables.model import Training
from trainables.models.word_cnn import WordCnn
from trainables.neural.adam import Adam
from trainables.neural.batches import shuffled
from trainables.neural.pooled_convolution import pooled_convolution
from trainables.texts import Texts
from trainables.vectors import WordVectors


def plain_pooled_convolution(vectors, kernel, ids, lengths):
    """One document at a time, with no padding but what makes up one window."""
    pooled = []
    for row, length in zip(ids, lengths, strict=True):
        words = torch.nn.functional.embedding(row[: max(length, kernel.shape[2])], vectors, 0)
        pooled.append(torch.nn.functional.conv1d(words.T, kernel).max(1).values)
    return torch.stack(pooled)


@pytest.mark.parametrize("window", [1, 3, 8])
def test_the_fast_convolution_has_the_plain_outputs_and_gradients(window, device):
    torch.manual_seed(window)
    lengths = torch.tensor([20, 0, 1, 7, 8, 9, 13])
    ids = torch.randint(0, 30, (7, 20)) * (torch.arange(20) < lengths[:, None])
    vectors, kernel = torch.randn(30, 6).double(), torch.randn(5, 6, window).double()
    vectors[0] = 0
    upstream = torch.randn(7, 5).double()

    found = []
    for function, where in ((plain_pooled_convolution, "cpu"), (pooled_convolution, device)):
        weights = [each.to(where, copy=True).requires_grad_() for each in (vectors, kernel)]
        output = function(*weights, ids.to(where), lengths.to(where))
        output.backward(upstream.to(where))
        found.append([output.cpu(), *(each.grad.to_dense().cpu() for each in weights)])
    torch.testing.assert_close(*found)


def test_adam_agrees_with_pytorchs_while_every_row_is_used(device):
    def trained(ours):
        torch.manual_seed(0)
        network = torch.nn.Sequential(torch.nn.Embedding(4, 3, sparse=ours), torch.nn.Linear(3, 2))
        network.to(device)
        optimizer = Adam(network) if ours else torch.optim.Adam(network.parameters(), 0.1)
        for _ in range(5):
            network(torch.tensor([3, 0, 1, 2, 3], device=device)).square().sum().backward()
            optimizer.step(*[0.1] * ours)
            network.zero_grad()
        return list(network.parameters())

    torch.testing.assert_close(trained(ours=True), trained(ours=False))


def test_the_word_cnn_takes_the_steps_of_sparse_adam_on_pytorchs_own_layers():
    """Momentum moves a word of the batch even where it has won no filter's maximum."""
    torch.manual_seed(0)
    batches, lengths = torch.randint(1, 40, (6, 2, 12)), torch.tensor([12, 12])
    start = torch.nn.Conv1d(6, 2, 3, bias=False), torch.nn.Embedding(40, 6, sparse=True)
    (ours, our_words), (plain, plain_words) = deepcopy(start), start
    optimizer = Adam(torch.nn.ModuleList([ours, our_words]))
    optimizers = [
        torch.optim.Adam([plain.weight], 0.01),
        torch.optim.SparseAdam([plain_words.weight], 0.01),
    ]
    for ids in batches:
        pooled_convolution(our_words.weight, ours.weight, ids, lengths).sum().backward()
        optimizer.step(0.01)
        plain(plain_words(ids).transpose(1, 2)).amax(2).sum().backward()
        for each in optimizers:
            each.step()
            each.zero_grad()
    torch.testing.assert_close(our_words.weight, plain_words.weight, atol=1e-4, rtol=0)
    torch.testing.assert_close(ours.weight, plain.weight, atol=1e-4, rtol=0)


def test_an_epoch_holds_each_document_once_in_batches_of_like_length():
    lengths = np.random.default_rng(0).integers(1, 500, 5000)
    batches = shuffled(lengths, 32, np.random.default_rng(1))
    assert sorted(np.concatenate(batches)) == list(range(5000))
    assert sum(len(rows) * lengths[rows].max() for rows in batches) < 1.1 * lengths.sum()


def test_known_words_start_from_their_pretrained_vectors():
    vectors = WordVectors(pa.array(["x", "b"], pa.large_string()), np.float32([[1, 2], [3, 4]]))
    training = Training(Texts.of(["a b", "a b"]), np.array([0, 1]), 2, vectors=vectors)
    padding, a, b = WordCnn().network(training).embedding.weight
    assert padding.tolist() == [0, 0]
    assert 0 < a.abs().max() <= 0.05
    assert b.tolist() == [3, 4]


def test_a_loss_is_recorded_for_each_epoch_and_falls():
    training = Training(Texts.of(["red rose", "blue sky"] * 40), np.array([0, 1] * 40), 2)
    losses = WordCnn(epochs=3, dense_layers=1).fit(training).losses
    assert len(losses) == 3
    assert losses[0] > losses[-1]
