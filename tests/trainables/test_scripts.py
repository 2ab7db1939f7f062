"""The linear models read characters in scripts without case, and nowhere else."""

import random
import unicodedata

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import average_precision_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from tests.support import tickets
from trainables.model import Training, restored
from trainables.models import MODELS
from trainables.remedies import REMEDIES
from trainables.remedies.base import CheckedRows
from trainables.remedies.out_of_fold import out_of_fold_scores
from trainables.texts import Texts
from trainables.vocabulary import Vocabulary

LETTERS = {
    "Chinese": "牛奶上海蜜蜂故事今天我们消息最新",
    "Japanese": "がぎぐげござじずカキクケコサシス",
    "Korean": "가나다라마바사아자차카타파하고노",
    "Thai": "กขคงจฉชซญดตถทนบป",
    "Hindi": "कखगघचछजझटठडढतथदध",
}
LABELS = np.arange(200) % 2
WRONG = np.arange(200) % 11 == 0
linear_models = pytest.mark.parametrize("kind", ["svm", "ngram-svm", "committee"])
every_script = pytest.mark.parametrize("script", LETTERS)


def by_order(script):
    """Texts without spaces, in which only the order of two letters tells the classes apart."""
    rng = random.Random(0)
    words = [LETTERS[script][at : at + 2] for at in range(0, 16, 2)]
    texts = []
    for label in LABELS:
        own = [word[:: 1 - 2 * label] for word in rng.sample(words[:4], 2)]
        texts.append("".join(rng.sample(own + rng.sample(words[4:], 3), 5)))
    return texts


def scores(kind, train, test):
    return MODELS[kind]().fit(Training(Texts.of(train), LABELS[: len(train)], 2)).scores(test)


@linear_models
@every_script
def test_the_order_of_letters_is_learnt_and_a_saved_state_keeps_it(kind, script):
    texts = Texts.of(by_order(script))
    classifier = MODELS[kind]().fit(Training(texts, LABELS, 2).take(np.arange(100)))
    found = classifier.scores(texts)
    assert (found.argmax(1) == LABELS).mean() > 0.98
    again = restored(MODELS[kind](), classifier.state(), 2)
    np.testing.assert_array_equal(again.scores(Texts.of(by_order(script))), found)


@every_script
def test_wrong_labels_are_found_and_mended_by_the_order_of_letters(script):
    given = Training(Texts.of(by_order(script)), LABELS ^ WRONG, 2)
    chances = out_of_fold_scores(MODELS["committee"](), given, 5)
    assert average_precision_score(WRONG, -chances[np.arange(200), given.labels]) > 0.95
    assert (out_of_fold_scores(MODELS["svm"](), given, 5).argmax(1) == LABELS).mean() > 0.95
    checked = CheckedRows(np.arange(60), LABELS[:60])
    repaired = REMEDIES["relabel"]().apply(given, checked, MODELS["svm"]())
    assert (repaired.labels == LABELS).mean() > 0.98


@pytest.mark.parametrize("kind", ["svm", "fasttext"])
@pytest.mark.parametrize("script", ["Korean", "Japanese", "Vietnamese"])
def test_decomposed_letters_are_read_as_composed_ones(kind, script):
    accented = tickets(200, "ab")["text"].str.translate(str.maketrans("aeiou", "ấệìổữ"))
    composed = by_order(script) if script in LETTERS else list(accented)
    decomposed = [unicodedata.normalize("NFD", text) for text in composed]
    expected = scores(kind, composed, Texts.of(composed))
    np.testing.assert_array_equal(scores(kind, composed, Texts.of(decomposed)), expected)
    np.testing.assert_array_equal(scores(kind, decomposed, Texts.of(composed)), expected)


@linear_models
def test_neither_a_stray_chinese_word_nor_held_out_chinese_changes_how_english_is_read(kind):
    english = [f"{text} 牛奶" if row < 9 else text for row, text in enumerate(tickets(100)["text"])]
    whole = Training(Texts.of(english + by_order("Chinese")[:100]), LABELS, 2)
    assert "characters" in MODELS[kind]().fit(whole).state()
    assert "characters" not in MODELS[kind]().fit(whole.take(np.arange(100))).state()


@pytest.mark.parametrize(
    ("strings", "longest"),
    [
        (["สวัสดี  ครับ!\n", "", "ครับ OK", "नमस्ते ok"], 4),
        (["가나다라마바", "", "다라마바가나"], 3),
        (["牛奶上海蜜蜂", "上海蜜蜂牛奶"], 2),
    ],
)
def test_character_ngrams_are_those_that_scikit_learn_counts(strings, longest):
    ngrams = Texts.of(strings).character_ngrams
    found = Vocabulary.of(ngrams).counts(ngrams)
    spaced = [f" {' '.join(text.split())} " if text else "" for text in strings]
    expected = CountVectorizer(analyzer="char", ngram_range=(1, longest)).fit_transform(spaced)
    np.testing.assert_array_equal((found @ found.T).toarray(), (expected @ expected.T).toarray())


@pytest.mark.parametrize("name", ["thucnews", "naver-movies"])
def test_on_chinese_and_korean_the_svms_keep_up_with_a_plain_one_on_characters(real_data, name):
    frame = pd.read_parquet(real_data(f"{name}.parquet")).sample(6000, random_state=0)
    labels = frame["label"] if name == "thucnews" else frame["label"].astype(int) > 7
    strings, labels = list(frame["text"]), np.unique(labels, return_inverse=True)[1]
    plain = make_pipeline(TfidfVectorizer(analyzer="char", ngram_range=(1, 3)), LinearSVC())
    expected = plain.fit(strings[:2500], labels[:2500]).score(strings[2500:], labels[2500:])
    training = Training(Texts.of(strings[:2500]), labels[:2500], labels.max() + 1)
    for kind in ("svm", "ngram-svm"):
        predicted = MODELS[kind]().fit(training).scores(Texts.of(strings[2500:])).argmax(1)
        assert (predicted == labels[2500:]).mean() > expected - 0.01
