"""The parameter `letters`, for languages other than English and Russian."""

import random
import string

import pytest

import noise
from noise.letters import letters_of

RUSSIAN = "абвгдеёжзийклмнопрстуфхцчшщъыьэюя"
UKRAINIAN = "абвгґдеєжзиіїйклмнопрстуфхцчшщьюя"
BULGARIAN = "абвгдежзийклмнопрстуфхцчшщъьюя"
TURKISH = "abcçdefgğhıijklmnoöprsştuüvyz"
PERSIAN = "ابپتثجچحخدذرزژسشصضطظعغفقکگلمنوهی"
KINDS = ["typos", "insert", "substitute", "keyboard", "ocr"]


def texts_of(letters, count=300):
    rng = random.Random(0)
    return ["".join(rng.choices(letters + "    ", k=100)) for _ in range(count)]


def letters_in(texts):
    return {character for character in "".join(texts).lower() if character.isalpha()}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("letters", [UKRAINIAN, BULGARIAN, TURKISH], ids=["uk", "bg", "tr"])
def test_only_the_languages_letters_are_written(kind, letters):
    texts = texts_of(letters)
    noised = noise.corrupt(texts, kind, level=0.5, letters=letters)
    assert noised != texts
    assert letters_in(noised) <= set(letters)


@pytest.mark.parametrize("kind", KINDS)
def test_without_the_parameter_ukrainian_gets_russian_letters_as_it_always_did(kind):
    assert "ъ" in letters_in(noise.corrupt(texts_of(UKRAINIAN), kind, level=0.5))


def test_every_given_letter_is_inserted_and_other_scripts_keep_their_own():
    noised = noise.corrupt(["привіт" * 200, "hello" * 200], "typos", level=1, letters=UKRAINIAN)
    assert list(map(set, noised)) == [set(UKRAINIAN), set(string.ascii_lowercase)]


def test_the_keyboard_has_the_layout_of_the_language():
    assert set(noise.corrupt(["І"] * 200, "keyboard", level=1, letters=UKRAINIAN)) == set("ФВЦУЯЧ")


@pytest.mark.parametrize("letters", [UKRAINIAN, BULGARIAN, TURKISH, PERSIAN])
def test_a_languages_letters_are_found_despite_a_few_foreign_words(letters):
    assert letters_of([*texts_of(letters), "ыэъ wxq"]) == "".join(sorted(letters))


@pytest.mark.parametrize("letters", [string.ascii_letters, RUSSIAN, "汉字"])
def test_english_russian_and_chinese_keep_the_default_letters(letters):
    assert letters_of([*texts_of(letters), "café, Київ, αβγ"]) is None


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"letters": ""}, "at least one letter"),
        ({"letters": "а-я"}, '"-", which is not a letter'),
        ({"letters": "ab", "alphabet": "#"}, "not both"),
    ],
)
def test_wrong_letters_are_explained(parameters, message):
    with pytest.raises(ValueError, match=message):
        noise.corrupt(["a"], "typos", level=0.1, **parameters)
