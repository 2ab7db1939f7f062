"""The losses of the neural models, against their papers' formulas."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.special import softmax

from sweep.store.keys import definition, key_of
from tests.tiny_encoder import tiny_encoder
from tests.trainables.test_gpu import SIZES, TRAINING
from trainables.models import MODELS
from trainables.neural.loop import Targets
from trainables.neural.options import LoopOptions

LOGITS = 3 * np.random.default_rng(0).normal(size=(24, 3))


def closed_form(loss, smoothing, chances, weights):
    targets = (1 - smoothing) * np.eye(3)[TRAINING.labels] + smoothing / 3
    reverse = -chances @ np.where(np.eye(3), 0, -4)  # cross-entropy of the label, with log 0 = -4
    forms = {
        "ce": -np.log(chances),
        "gce": (1 - chances**0.7) / 0.7,
        "sce": 0.1 * -np.log(chances) + reverse,
    }
    return np.average((targets * forms[loss]).sum(1), weights=weights)


@pytest.mark.parametrize("weights", [None, TRAINING.weights], ids=["plain", "weighted"])
@pytest.mark.parametrize("smoothing", [0, 0.2])
@pytest.mark.parametrize("loss", ["ce", "gce", "sce"])
def test_each_loss_is_its_papers_formula(loss, smoothing, weights):
    options = LoopOptions(loss=loss, label_smoothing=smoothing)
    targets = Targets(replace(TRAINING, weights=weights), options)
    expected = closed_form(loss, smoothing, softmax(LOGITS, 1), weights)
    assert targets.loss(torch.tensor(LOGITS)).item() == pytest.approx(expected)

    sure = torch.tensor(1e4 * LOGITS, dtype=torch.float32, requires_grad=True)
    targets.loss(sure).backward()
    assert sure.grad.isfinite().all()


@pytest.mark.parametrize("kind", [*SIZES, "transformer"])
def test_every_neural_model_trains_on_the_loss_that_it_is_given(kind, tmp_path):
    sizes = SIZES.get(kind) or {"encoder": tiny_encoder(tmp_path)}
    frozen = MODELS[kind](epochs=1, learning_rate=1e-9, dropout=0, **sizes)
    classifier = replace(frozen, loss="sce", label_smoothing=0.2).fit(TRAINING)
    expected = closed_form("sce", 0.2, classifier.scores(TRAINING.texts), TRAINING.weights)
    # An encoder keeps dropout of its own.
    assert classifier.losses[0] == pytest.approx(expected, rel=1e-4 if kind in SIZES else 0.05)


def test_only_a_loss_other_than_the_default_changes_the_key():
    def keyed(**given):
        return key_of(definition(MODELS["word-cnn"](**given)))

    assert keyed() == keyed(loss="ce", label_smoothing=0.0)
    assert len({keyed(), keyed(loss="gce"), keyed(label_smoothing=0.1)}) == 3
