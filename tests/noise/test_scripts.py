"""Every text kind in every script: its rate is the true one, and is the level where it can be."""

import re
import unicodedata
from functools import cache

import numpy as np
import pyarrow as pa
import pytest
from rapidfuzz.distance import OSA, Hamming, Levenshtein

import noise
from noise.kinds import KINDS
from noise.steps import as_documents, pooled, run_steps, share_made
from tests.noise.languages import SENTENCES, UNSPACED, texts_in

LEVEL = 0.3
CANNOT = {("keyboard", "zh"), ("keyboard", "zh_Hant"), ("keyboard", "ja")}
TEXT_KINDS = (
    "typos insert delete substitute keyboard swap ocr mojibake word-drop truncate irrelevant"
)


@cache
def prepared(language):
    documents = as_documents(pa.table({"text": texts_in(language, 1500)}))
    return documents, noise.prepare(documents)


def measured(kind, language):
    (documents, context), steps = prepared(language), KINDS[kind]().steps(LEVEL)
    noised = run_steps(documents, steps, 0, context)
    rates = pooled([noised.rates])
    texts = (table["text"].to_pylist() for table in (documents, noised.table))
    return *texts, rates, share_made(steps, rates)


@pytest.mark.parametrize("kind", TEXT_KINDS.split())
def test_a_kind_makes_what_it_promises_or_its_rates_show_that_it_cannot(kind):
    for language in SENTENCES:
        before, after, rates, made = measured(kind, language)
        if kind == "mojibake":
            assert made == pytest.approx(1 - np.mean([*map(str.isascii, before)]), abs=0.1)
        else:
            assert made == 0 if (kind, language) in CANNOT else made > 0.88, language
        if kind == "irrelevant" and language in UNSPACED:
            assert rates["changed_characters"] == pytest.approx(LEVEL**2, rel=0.2), language
        edits = sum(map(Levenshtein.distance, before, after)) / len("".join(before))
        if kind in ("typos", "ocr"):  # some edits cancel, and "m" to "rn" counts as two
            assert rates["changed_characters"] == pytest.approx(edits, rel=0.15), language
        elif kind not in ("mojibake", "swap"):
            assert rates["changed_characters"] == pytest.approx(edits, rel=0.01), language


@pytest.mark.parametrize(
    ("kind", "rate", "is_counted"),
    [
        ("substitute", "substituted", str.isalpha),
        ("keyboard", "mistyped", lambda x: x.isalpha() or x.isdecimal()),
        ("swap", "swapped", bool),
    ],
)
def test_a_rate_is_a_share_of_all_that_the_level_speaks_of(kind, rate, is_counted):
    for language in SENTENCES:
        before, after, rates, _ = measured(kind, language)
        changed = sum(map(Hamming.distance, before, after))
        assert rates[rate] == changed / sum(map(is_counted, "".join(before))), language


@pytest.mark.parametrize(
    "language", ["zh", "zh_Hant", "ja", "ko", "th", "hi", "bn", "ta", "ar", "fa", "he"]
)
def test_ocr_misreads_the_letters_of_other_scripts_and_adds_no_spaces(language):
    before, after, rates, _ = measured("ocr", language)
    before, after = (re.sub("[,.،]", "", "".join(x)).split() for x in (before, after))
    assert abs(len(after) - len(before)) < 0.02 * len(before)  # a comma may still get one
    before, after = "".join(before), "".join(after)
    assert Hamming.normalized_distance(before, after) == pytest.approx(LEVEL, abs=0.015)
    assert rates["misread"] == pytest.approx(LEVEL, abs=0.015)


def test_ocr_knows_the_confusions_that_a_reader_of_the_script_would_name():
    pairs = "己已 未末 人入 土士 日曰 发友 ぬめ はほ シジ ดต บน बव घध بت دذ דר הח νγ їі łl"
    for right, wrong in pairs.split():
        texts = [right] * 60 + ["发票"] * (right in "己日")  # Japanese has no 已 or 曰
        assert wrong in noise.corrupt(texts, "ocr", level=1)


@pytest.mark.parametrize("kind", ["ocr", "keyboard"])
def test_a_hangul_syllable_goes_wrong_in_one_of_its_letters(kind):
    syllables = [x for x in SENTENCES["ko"] if x.isalpha()] * 5
    for pair in zip(syllables, noise.corrupt(syllables, kind, level=1), strict=True):
        assert OSA.distance(*(unicodedata.normalize("NFD", each) for each in pair)) == 1


def test_systematic_noise_reaches_its_level_in_every_script():
    for language in ("uk", "ar", "hi", "th", "ko", "zh"):
        texts = texts_in(language)
        table = pa.table({"text": texts, "label": [str(ord(text[0]) % 3) for text in texts]})
        noised = noise.apply(table, "systematic", level=LEVEL).to_pandas()
        assert (noised.label != noised.true_label).mean() == pytest.approx(LEVEL, abs=0.01)
