import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

from tests.tiny_encoder import rename_weights, tiny_encoder
from trainables.model import Training, restored
from trainables.models.encoder import Encoder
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
    before = Transformer(encoder=tiny_encoder(tmp_path)).resolved()
    tiny_encoder(tmp_path, seed=1)
    assert Transformer(encoder=str(tmp_path)).resolved() != before
    with pytest.raises(ValueError, match="is no folder"):
        Transformer(encoder=str(tmp_path / "no/such/folder")).resolved()


@pytest.mark.parametrize(
    ("architecture", "refusal"),
    [
        ("t5", "cannot be fine-tuned as a text encoder"),
        ("vit", "cannot be fine-tuned"),
        ("made-up", "does not recognize"),
        # These pass, and fail only for their missing weights. BART's decoder makes its own input.
        ("bart", "cannot be loaded"),
        ("electra", "cannot be loaded"),
    ],
)
def test_a_model_that_cannot_be_fine_tuned_is_refused_by_its_config(
    architecture, refusal, tmp_path
):
    layers = ("num_layers", "num_hidden_layers", "encoder_layers", "decoder_layers")
    config = {"model_type": architecture} | dict.fromkeys(layers, 1)
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(ValueError, match=refusal):
        Transformer(encoder=str(tmp_path)).resolved()


def test_loading_a_classifier_leaves_the_librarys_progress_bars_on(tmp_path):
    from transformers import AutoModelForSequenceClassification
    from transformers.utils import logging

    from trainables.neural.hub_classifier import HubClassifier

    folder = tiny_encoder(tmp_path)
    AutoModelForSequenceClassification.from_pretrained(folder).save_pretrained(folder)
    logging.enable_progress_bar()
    HubClassifier(folder, None, "cpu")
    assert logging.is_progress_bar_enabled()


def test_no_model_runs_on_weights_that_its_files_lack(tmp_path):
    from trainables.neural.hub_classifier import HubClassifier

    folder = tiny_encoder(tmp_path)
    with pytest.raises(ValueError, match="no weights for classifier.bias"):
        HubClassifier(folder, None, "cpu")
    rename_weights(folder)
    with pytest.raises(ValueError, match=r"no weights for embed.* such as wrapped\."):
        Transformer(encoder=folder).resolved()

    config = Path(tiny_encoder(tmp_path), "config.json")
    config.write_text(json.dumps(json.loads(config.read_text()) | {"intermediate_size": 8}))
    with pytest.raises(ValueError, match="intermediate.dense.bias have another shape"):
        Transformer(encoder=folder).resolved()


@pytest.mark.parametrize(
    ("family", "settings", "limit"),
    [
        ("Bert", {"max_position_embeddings": 20}, 20),
        ("Roberta", {"max_position_embeddings": 20, "pad_token_id": 1}, 18),
        ("XLNet", {}, 4096),
    ],
)
def test_a_text_is_cut_at_the_models_positions(family, settings, limit, tmp_path):
    from trainables.neural.hub_classifier import HubClassifier
    from trainables.neural.hugging_face import most_tokens, pretrained

    folder = tiny_encoder(tmp_path, 0, f"{family}ForSequenceClassification", **settings)
    assert most_tokens(*pretrained(folder, None)) == limit
    texts = ["a b " * 300, "c"]
    assert len(HubClassifier(folder, None, "cpu").predict(texts)) == 2
    assert Encoder(folder, length=999).sentence_encoder.encode(pa.array(texts)).shape == (2, 16)
    training = Training(Texts.of(texts), np.arange(2), 2)
    classifier = Transformer(encoder=folder, length=999, epochs=1).fit(training)
    assert classifier.scores(training.texts).shape == (2, 2)


def test_a_model_with_no_token_for_padding_or_for_an_empty_text_reads_every_text(tmp_path):
    from transformers import GPT2Config, GPT2ForSequenceClassification, GPT2Tokenizer

    from trainables.neural.hub_classifier import HubClassifier

    config = GPT2Config(vocab_size=4, n_embd=8, n_layer=1, n_head=1)
    GPT2ForSequenceClassification(config).save_pretrained(tmp_path)
    GPT2Tokenizer({"<|endoftext|>": 0, "a": 1, "b": 2, "Ġ": 3}, []).save_pretrained(tmp_path)
    for texts in ([""], ["a b a", "", "b"]):
        assert len(HubClassifier(str(tmp_path), None, "cpu").predict(texts)) == len(texts)
        vectors = Encoder(str(tmp_path)).sentence_encoder.encode(pa.array(texts))
        np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
