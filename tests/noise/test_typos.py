import random
import string
import unicodedata

import pytest
from rapidfuzz.distance import Indel

import noise

CYRILLIC = "абвгдежзиклмнопрстуфхцчшщыэюя"


def random_texts(letters):
    rng = random.Random(0)
    return ["".join(rng.choices(letters + "  ", k=200)) for _ in range(1000)]


def edit_rate(before, after):
    return sum(map(Indel.distance, before, after)) / sum(map(len, before))


@pytest.mark.parametrize("level", [0.005, 0.05, 0.2])
@pytest.mark.parametrize("letters", [string.ascii_lowercase, CYRILLIC, "汉字🙂é\n"])
def test_deletions_and_insertions_each_happen_at_the_level(level, letters):
    """What is inserted is not in the texts, so the edit distance counts every edit."""
    texts = random_texts(letters)
    noised = noise.corrupt(texts, "typos", level=level, alphabet="#")
    tolerance = 4 * (2 * level / 200_000) ** 0.5
    assert edit_rate(texts, noised) == pytest.approx(2 * level, abs=tolerance)
    assert sum(text.count("#") for text in noised) / 200_000 == pytest.approx(level, abs=tolerance)


def test_with_the_texts_own_letters_a_few_edits_cancel():
    texts = random_texts(string.ascii_lowercase)
    assert 0.19 < edit_rate(texts, noise.corrupt(texts, "typos", level=0.1)) < 0.2


@pytest.mark.parametrize(
    ("text", "script"),
    [
        ("hello", "LATIN"),
        ("1. привет!", "CYRILLIC"),
        ("γεια", "GREEK"),
        ("שלום", "HEBREW"),
        ("नमस्ते", "DEVANAGARI"),
        ("你好", "CJK"),
        ("안녕", "HANGUL"),
        ("🙂 12", "LATIN"),
    ],
)
def test_inserted_letters_are_of_the_texts_script(text, script):
    [noised] = noise.corrupt([text * 20], "typos", level=1)
    assert len(noised) == len(text) * 20
    assert {unicodedata.name(letter).split()[0] for letter in noised} == {script}


def test_a_mixed_text_gets_the_script_of_each_part():
    [noised] = noise.corrupt(["abc где"], "typos", level=1)
    assert [letter.isascii() for letter in noised] == [True] * 4 + [False] * 3


def test_a_character_deleted_at_one_level_is_deleted_at_a_higher_one():
    text = "".join(map(chr, range(0x4E00, 0x5000)))
    low, high = (noise.corrupt([text], "typos", level=p, alphabet="#")[0] for p in (0.1, 0.3))
    assert set(high) < set(low)
