"""The typo paper's networks against their equations, a document and a step at a time."""

import numpy as np
import pyarrow as pa
import pytest
import torch

from trainables.model import Training
from trainables.models import MODELS
from trainables.neural import products
from trainables.neural.gru import states_of
from trainables.neural.gru_steps import tanh
from trainables.texts import Texts
from trainables.vectors import WordVectors

KNOWN = ["the cat sat , the cat extraordinarily ran !", "кот и The Cat", "", "a", "猫 sat " * 9]
STRINGS = [*KNOWN, "zq ? cat"]
SIZES = {
    "char-cnn": {"filters": 6, "window": 4, "length": 31},
    "fasttext-gru": {"hidden_size": 5, "length": 12},
    "char-word-rnn": {"filters": 6, "window": 3, "hidden_size": 5, "length": 12},
    "char-word-attention": {"filters": 6, "window": 3, "hidden_size": 5, "length": 12},
}
VECTORS = WordVectors(
    pa.array(["cat", "the"], pa.large_string()),
    np.random.default_rng(0).normal(size=(50, 4)).astype(np.float32),
    ngrams=(3, 4),
)


def convolved(layer, alphabet, text, stride=1):
    """Each window's ReLU(W x + b), where x is one-hot characters times the embedding."""
    ids = [2 + alphabet.letters.find(letter) for letter in text]  # 1 if it is unknown
    one_hot = torch.zeros(max(len(ids), layer.window), len(alphabet), dtype=torch.double)
    one_hot[range(len(ids)), ids] = 1
    x = one_hot @ layer.embedding.weight
    starts = range(0, len(x) - layer.window + 1, stride)
    windows = [torch.einsum("pi,ipf->f", x[at : at + layer.window], layer.taps) for at in starts]
    return (torch.stack(windows) + layer.bias).relu()


def gru_states(gru, inputs):
    h, states = torch.zeros(gru.hidden_size, dtype=torch.double), []
    for x in inputs:
        x_r, x_z, x_n = (gru.weight_ih_l0 @ x + gru.bias_ih_l0).chunk(3)
        h_r, h_z, h_n = (gru.weight_hh_l0 @ h + gru.bias_hh_l0).chunk(3)
        r, z = torch.sigmoid(x_r + h_r), torch.sigmoid(x_z + h_z)
        h = (1 - z) * torch.tanh(x_n + r * h_n) + z * h
        states.append(h)
    return torch.stack(states)


def plain(model, network, text):
    if model.kind == "char-cnn":
        convolution, _, output = network.layers
        responses = convolved(convolution, network.alphabet, text.lower()[: model.length], 2)
        pooled = [responses[at : at + 4].amax(0) for at in range(0, len(responses), 2)]
        return output(torch.stack(pooled).amax(0))
    words = text.lower().split()[: model.length] or [""]
    if model.kind == "fasttext-gru":
        spelt = pa.array(words, pa.large_string())
        inputs = torch.tensor(VECTORS.compose(spelt, VECTORS.places(spelt))).double()
    else:
        inputs = [convolved(network.convolution, network.alphabet, w[:8]).amax(0) for w in words]
    states = gru_states(network.gru, inputs)
    if model.kind != "char-word-attention":
        return network.head[1](states[-1])
    agreement = torch.tanh(network.summary.key(states)) @ network.summary.context.weight[0]
    return network.head[1](agreement.exp() / agreement.exp().sum() @ states)


@pytest.mark.parametrize("kind", SIZES)
def test_a_padded_batch_has_the_outputs_and_gradients_of_the_equations(kind, device):
    torch.manual_seed(0)
    model = MODELS[kind](dropout=0, **SIZES[kind])
    network = model.network(Training(Texts.of(KNOWN), np.zeros(5, int), 3, vectors=VECTORS))
    network.double()
    if kind == "fasttext-gru":
        network.embed = torch.Tensor.double
    else:
        [bias] = [p for name, p in network.named_parameters() if p.shape == (6,)]
        torch.nn.init.normal_(bias)
    upstream = torch.randn(len(STRINGS), 3).double()

    def with_gradients(logits):
        gradients = torch.autograd.grad(logits.cpu(), list(network.parameters()), upstream)
        assert all(each.any() for each in gradients)
        return [each.cpu() for each in (logits, *gradients)]

    expected = with_gradients(torch.stack([plain(model, network, text) for text in STRINGS]))
    documents = network.to(device).encode(Texts.of(STRINGS))
    found = with_gradients(network.logits(documents, np.arange(len(STRINGS))))
    torch.testing.assert_close(found, expected)


@pytest.mark.parametrize("through_onednn", [False, True])
@pytest.mark.parametrize(
    ("steps", "documents", "words", "dim", "size"),
    [(9, 32, 70, 50, 64), (1, 1, 1, 1, 1), (64, 1, 64, 1, 1), (1, 5, 1, 1, 3), (4, 3, 1, 17, 33)],
)
def test_the_gru_is_pytorchs_in_32_bits_with_either_matrix_product(
    through_onednn, steps, documents, words, dim, size, monkeypatch
):
    if through_onednn and not torch.backends.mkldnn.is_available():
        pytest.skip("This PyTorch was built without oneDNN.")
    monkeypatch.setattr(products, "_IS_FASTER", through_onednn)
    torch.manual_seed(0)
    gru, vectors = torch.nn.GRU(dim, size), torch.randn(words, dim, requires_grad=True)
    slots, upstream = torch.randint(words, (steps, documents)), torch.randn(steps, documents, size)
    found, expected = (
        (states, *torch.autograd.grad(states, [vectors, *gru.parameters()], upstream))
        for states in (states_of(gru, vectors, slots), gru(vectors[slots])[0])
    )
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)


def test_the_gru_refuses_a_second_backward_pass_since_the_first_spent_its_gates():
    total = states_of(torch.nn.GRU(3, 4), torch.ones(2, 3), torch.tensor([[0], [1]])).sum()
    total.backward(retain_graph=True)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        total.backward()


def test_the_grus_tanh_is_numpys_to_32_bits():
    inputs = np.float32([*np.linspace(-12, 12, 999), -1e30, 1e-30, np.inf])
    np.testing.assert_allclose([tanh(x) for x in inputs], np.tanh(inputs), rtol=1e-6)
