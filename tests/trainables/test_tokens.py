import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

from tests.support import tickets
from trainables.texts import Texts
from trainables.vocabulary import Vocabulary


def tokens_of(texts):
    return [line.split() for line in Texts.of(texts).tokens.lines().to_pylist()]


@given(st.lists(st.text("abZ9_ .,'\n\0-éÉяЯßΩ", max_size=60)))
def test_tokens_are_the_lower_cased_runs_of_word_characters(texts):
    assert tokens_of(texts) == [re.findall(r"\w+", text.lower()) for text in texts]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("中文ok", ["中", "文", "ok"]),
        ("great🙂🙂", ["great", "🙂", "🙂"]),
        ("नमस्ते दुनिया", ["नमस्ते", "दुनिया"]),
        ("cafe\u0301s", ["caf\u00e9s"]),
        ("q\u0301s", ["q\u0301s"]),  # which has no composed form
    ],
)
def test_other_scripts_and_emoji_are_tokens_too(text, tokens):
    assert tokens_of([text]) == [tokens]


def test_a_folds_counts_are_scikit_learns_from_its_own_rows():
    strings = list(tickets(400)["text"])
    texts, train, test = Texts.of(strings), np.arange(0, 400, 8), np.arange(1, 400, 2)
    plain = CountVectorizer(min_df=3, max_df=0.15).fit([strings[row] for row in train])
    vocabulary = Vocabulary.of(texts.take(train).tokens, min_df=3, max_df=0.15)

    words = vocabulary.words.to_pylist()
    assert sorted(words) == list(plain.get_feature_names_out())
    expected = plain.transform([strings[row] for row in test])[
        :, [plain.vocabulary_[w] for w in words]
    ]
    assert (vocabulary.counts(texts.take(test).tokens) != expected).nnz == 0
