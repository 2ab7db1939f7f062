import numpy as np
import pyarrow as pa
import pytest

from trainables.model import Training
from trainables.models import fasttext
from trainables.short_words import ShortWords
from trainables.texts import Texts
from trainables.vectors import WordVectors
from trainables.vocabulary import Vocabulary


def test_each_known_word_has_its_own_stand_in_and_the_commonest_have_one_byte():
    vocabulary = Vocabulary.listed([f"w{n}" for n in range(10_000)])
    short = ShortWords(vocabulary)
    spelt = short.words(vocabulary.words).to_pylist()
    [unknown] = short.tokens(Texts.of(["unknown"]).tokens).lines().to_pylist()
    assert len({*spelt, unknown}) == 10_001
    assert {len(word) for word in spelt[:78]} == {1}
    assert not set("".join(spelt)) & set("#/ \n")


@pytest.mark.parametrize("options", [{}, {"min_count": 2, "vectors": True}])
def test_fasttext_learns_from_stand_ins_exactly_what_it_learns_from_the_words(options, monkeypatch):
    random = np.random.default_rng(0)
    strings = [" ".join(f"w{n}" for n in random.zipf(1.2, 20)) for _ in range(120)]
    vectors = WordVectors(pa.array(["w3", "w1", "x"], pa.large_string()), np.eye(3, dtype="f"))
    labels, given = np.arange(100) % 3, vectors if "vectors" in options else None
    training = Training(Texts.of(strings[:100]), labels, 3, vectors=given)
    model = fasttext.FastText(epochs=5, min_count=options.get("min_count", 1))
    found = model.fit(training).scores(Texts.of(strings))
    monkeypatch.setattr(fasttext, "ShortWords", lambda _: ShortWords(None))
    np.testing.assert_array_equal(found, model.fit(training).scores(Texts.of(strings)))
