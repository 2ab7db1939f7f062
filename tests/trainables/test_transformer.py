import json
from contextlib import nullcontext

import numpy as np
import pytest

from tests.tiny_encoder import tiny_encoder
from trainables.model import Training, restored
from trainables.models.transformer import Transformer
from trainables.texts import Texts

FOOD, ANIMALS = ["bread", "soup", "cheese", "rice"], ["dog", "horse", "tiger", "wolf"]


def test_a_pretrained_encoder_labels_words_that_it_was_not_trained_on(encoder):
    model = Transformer(encoder=encoder, epochs=8, learning_rate=3e-4).resolved()
    assert len(model.revision) == 40
    classifier = model.fit(Training(Texts.of(FOOD + ANIMALS), np.repeat([0, 1], 4), 2))
    unseen = ["pasta", "a bowl of noodles and some butter", "lion", "elephant", "", "long " * 9999]
    scores = classifier.scores(Texts.of(unseen))
    assert list(scores.argmax(1)[:4]) == [0, 0, 1, 1]
    np.testing.assert_allclose(classifier.scores(Texts.of(unseen[:1])), scores[:1], atol=1e-5)
    again = restored(model, classifier.state(), 2)
    np.testing.assert_array_equal(again.scores(Texts.of(unseen)), scores)


def test_a_folders_content_is_its_revision(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    before = Transformer(encoder=str(tmp_path)).resolved()
    (tmp_path / "model.safetensors").write_text("other weights")
    assert Transformer(encoder=str(tmp_path)).resolved() != before
    with pytest.raises(ValueError, match="is no folder"):
        Transformer(encoder=str(tmp_path / "no/such/folder")).resolved()


@pytest.mark.parametrize(
    ("architecture", "refusal"),
    [
        ("t5", "cannot be fine-tuned as a text encoder"),
        ("vit", "cannot be fine-tuned"),
        ("made-up", "does not recognize"),
        ("bart", None),  # whose decoder makes its own input
        ("electra", None),
    ],
)
def test_a_model_that_cannot_be_fine_tuned_is_refused_by_its_config(
    architecture, refusal, tmp_path
):
    layers = ("num_layers", "num_hidden_layers", "encoder_layers", "decoder_layers")
    config = {"model_type": architecture} | dict.fromkeys(layers, 1)
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(ValueError, match=refusal) if refusal else nullcontext():
        assert Transformer(encoder=str(tmp_path)).resolved().revision


def test_loading_a_classifier_leaves_the_librarys_progress_bars_on(tmp_path):
    from transformers import AutoModelForSequenceClassification
    from transformers.utils import logging

    from trainables.neural.hub_classifier import HubClassifier

    folder = tiny_encoder(tmp_path)
    AutoModelForSequenceClassification.from_pretrained(folder).save_pretrained(folder)
    logging.enable_progress_bar()
    HubClassifier(folder, None, "cpu")
    assert logging.is_progress_bar_enabled()
