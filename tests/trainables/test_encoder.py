"""The model on a frozen sentence encoder."""

import socket

import numpy as np
import pyarrow as pa
import pytest
from scipy.sparse import hstack
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from tests.support import tickets
from tests.tiny_encoder import tiny_encoder
from trainables.encoder_revision import EncoderUnavailable
from trainables.model import Training, restored
from trainables.models.encoder import Encoder
from trainables.texts import Texts

FOOD, ANIMALS = ["bread", "soup", "cheese", "rice"], ["dog", "horse", "tiger", "wolf"]
WORDS = Training(Texts.of(FOOD + ANIMALS), np.repeat([0, 1], 4), 2)


def test_words_that_no_training_row_has_are_labelled_by_their_meaning(encoder):
    model = Encoder(encoder=encoder).resolved()
    classifier = model.fit(WORDS)
    unseen = Texts.of(["pasta", "a bowl of noodles", "lion", "elephant", "", "long " * 9999])
    scores = classifier.scores(unseen)
    assert list(scores.argmax(1)[:4]) == [0, 0, 1, 1]
    np.testing.assert_array_equal(restored(model, classifier.state(), 2).scores(unseen), scores)


def test_a_vector_is_the_mean_state_of_its_text_alone_at_length_1(tmp_path):
    from transformers import AutoModel, AutoTokenizer

    folder, texts = tiny_encoder(tmp_path), ["a", "", "some longer text", "x " * 99]
    network, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    found = Encoder(folder, length=20).sentence_encoder.encode(pa.array(texts))
    for text, vector in zip(texts, found, strict=True):
        tokens = tokenizer(text, truncation=True, max_length=20, return_tensors="pt")
        mean = network(**tokens).last_hidden_state[0].mean(0).detach().numpy()
        np.testing.assert_allclose(vector, mean / np.linalg.norm(mean), atol=1e-5)


@pytest.mark.parametrize("tf_idf", [True, False])
def test_the_model_is_scikit_learns_svm_on_features_of_the_training_rows(tf_idf):
    strings, labels = list(tickets(120)["text"]), np.arange(120) % 3
    vectors = np.random.default_rng(0).normal(5 + labels[:, None], 2, (120, 8)).astype(np.float32)
    texts = Texts.of(strings, source=lambda encoder, strings: vectors)
    training = Training(texts, labels, 3).take(np.arange(90))
    found = Encoder(tf_idf=tf_idf).fit(training).scores(texts.take(np.arange(90, 120)))

    features = (vectors - vectors[:90].mean(0)) / np.sqrt(vectors[:90].var(0).sum())
    if tf_idf:
        words = TfidfVectorizer().fit(strings[:90]).transform(strings)
        features = hstack([features, words], "csr") / np.sqrt(2)
    expected = LinearSVC().fit(features[:90], labels[:90]).decision_function(features[90:])
    np.testing.assert_allclose(found, expected, atol=0.06)


def test_a_trained_model_refuses_an_encoder_that_has_changed_or_is_broken(tmp_path):
    model = Encoder(tiny_encoder(tmp_path)).resolved()
    state = model.fit(WORDS).state()
    tiny_encoder(tmp_path, seed=1)
    with pytest.raises(EncoderUnavailable, match="has changed"):
        restored(model, state, 2)
    for tokenizer_file in tmp_path.glob("token*"):
        tokenizer_file.unlink()
    with pytest.raises(EncoderUnavailable, match="cannot be loaded"):
        Encoder(str(tmp_path)).resolved().fit(WORDS)


def test_an_encoder_in_the_cache_is_loaded_without_asking_the_hub(tmp_path, monkeypatch):
    from huggingface_hub import constants

    cached, commit, looked_up = tmp_path / "models--someone--tiny", "1" * 40, []
    tiny_encoder(cached / "snapshots" / commit)
    (cached / "refs").mkdir()
    (cached / "refs/main").write_text(commit)

    def refuse(host, *arguments, **options):
        looked_up.append(host)
        raise RuntimeError("this test has no network")

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "ENDPOINT", "http://localhost")
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    model = Encoder("someone/tiny").resolved()
    restored(model, model.fit(WORDS).state(), 2)
    assert (model.revision, looked_up) == (commit, [])
