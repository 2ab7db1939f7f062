"""The model on a frozen sentence encoder."""

import socket
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from scipy.sparse import hstack
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from tests.support import tickets
from tests.tiny_encoder import rename_weights, tiny_encoder, with_own_layers
from trainables.model import Training, restored
from trainables.models.encoder import Encoder
from trainables.pretrained import ENGLISH, MULTILINGUAL, EncoderUnavailable, encoder_for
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


TEXTS = ["a", "", " Some longer text ", "http://localhost/a.png", "x y " * 99]


def vectors_of(encoder, **parameters):
    return Encoder(str(encoder), **parameters).resolved().sentence_encoder.encode(pa.array(TEXTS))


@pytest.mark.parametrize(
    ("name", "layers", "given", "prompt"),
    [
        ("cls", {}, None, ""),
        ("dense", {"pooling": "max", "dense": True}, None, ""),
        ("default", {"prompts": {"own": "topic "}, "default_prompt_name": "own"}, None, "topic "),
        ("task", {"prompts": {"query": "find ", "classification": "sort "}}, None, "sort "),
        ("search", {"prompts": {"query": "find "}}, None, ""),
        ("e5-small-v2", {"pooling": "mean"}, None, "query: "),
        ("e5-small-v2", {"pooling": "mean"}, "", ""),
        ("given", {"prompts": {"own": "topic "}, "default_prompt_name": "own"}, "mine ", "mine "),
    ],
)
def test_vectors_are_those_that_a_models_authors_meant(name, layers, given, prompt, tmp_path):
    model = with_own_layers(tmp_path / name, **layers)
    expected = model.encode(TEXTS, prompt=prompt, normalize_embeddings=True)
    found = vectors_of(tmp_path / name, length=9999, prompt=given)
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_a_copy_of_e5_is_known_by_its_model_card(tmp_path):
    model = with_own_layers(tmp_path / "copy", "mean")
    (tmp_path / "copy/README.md").write_text('For other tasks, use the "query: " prefix.')
    expected = model.encode(TEXTS, prompt="query: ", normalize_embeddings=True)
    np.testing.assert_allclose(vectors_of(tmp_path / "copy", length=512), expected, atol=1e-5)


def test_the_default_encoder_needs_no_sentence_transformers_to_give_its_vectors(encoder):
    from huggingface_hub import hf_hub_download
    from sentence_transformers import SentenceTransformer

    folder = Path(hf_hub_download(encoder, "config.json", local_files_only=True)).parent
    model = SentenceTransformer(str(folder), device="cpu", local_files_only=True)
    model.max_seq_length = 128
    assert not Encoder().sentence_encoder.own_layers
    np.testing.assert_allclose(vectors_of(encoder), model.encode(TEXTS), atol=1e-5)


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["The café lost my parcel", "invoice refund", "Tour de France starts in the rain"], ENGLISH),
        (["包裹还没有到", "请重新发送发票"], MULTILINGUAL),
        (["Посылка не пришла", "ОШИБКА ВХОДА"], MULTILINGUAL),
        (["Das Paket ist nicht da", "Ich brauche eine Rechnung"], MULTILINGUAL),
        (["Where is my parcel?", "Send the invoice", "Necesito la factura"], MULTILINGUAL),
        ([], ENGLISH),
    ],
)  # fmt: skip
def test_the_default_encoder_reads_the_texts_language(texts, expected):
    assert encoder_for(texts) == expected


def test_an_edit_to_a_models_own_layers_changes_its_revision(tmp_path):
    with_own_layers(tmp_path / "own")
    before, file = Encoder(str(tmp_path / "own")).resolved(), tmp_path / "own/1_Pooling/config.json"
    file.write_text(file.read_text().replace('"cls"', '"mean"'))
    assert before.resolved().revision != before.revision


@pytest.mark.parametrize("has_own_layers", [False, True])
def test_weights_of_other_names_are_refused(has_own_layers, tmp_path):
    (with_own_layers if has_own_layers else tiny_encoder)(tmp_path / "renamed")
    rename_weights(tmp_path / "renamed")
    with pytest.raises(EncoderUnavailable, match=r"no weights for embed.* such as wrapped\."):
        vectors_of(tmp_path / "renamed")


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


@pytest.fixture
def cached(tmp_path, monkeypatch):
    """The folder of someone/tiny in the hub's cache, and the hosts that were looked up."""
    from huggingface_hub import constants

    model, commit, looked_up = tmp_path / "models--someone--tiny", "1" * 40, []
    (model / "refs").mkdir(parents=True)
    (model / "refs/main").write_text(commit)

    def refuse(host, *arguments, **options):
        looked_up.append(host)
        raise RuntimeError("this test has no network")

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "ENDPOINT", "http://localhost")
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    return model / "snapshots" / commit, looked_up


@pytest.mark.parametrize("has_own_layers", [False, True])
def test_an_encoder_in_the_cache_is_loaded_without_asking_the_hub(cached, has_own_layers):
    folder, looked_up = cached
    (with_own_layers if has_own_layers else tiny_encoder)(folder)
    if not has_own_layers:
        (folder / "README.md").write_text("A whole copy has the model card.")
    model = Encoder("someone/tiny", length=8 + has_own_layers).resolved()
    restored(model, model.fit(WORDS).state(), 2)
    assert (model.revision, looked_up) == (folder.name, [])


def test_a_copy_that_lacks_the_models_layers_is_not_pooled_by_a_guess(cached, monkeypatch):
    from huggingface_hub import constants

    tiny_encoder(cached[0])
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(EncoderUnavailable, match="lacks its modules.json"):
        vectors_of("someone/tiny")
