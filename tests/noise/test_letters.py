"""Noise writes the letters of the texts' language, or those of the parameter `letters`."""

import random
import re
import string

import pyarrow as pa
import pytest

import noise
from noise.letters import find_alphabet, letters_of
from tests.noise.languages import SENTENCES, texts_in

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


FOREIGN = {
    "uk": "ыэъё",
    "bg": "ыэёі",
    "sr": "ыэъйщьюя",
    "kk": "їєў",
    "tr": "qwxə",
    "pl": "qvxčš",
    "de": "éçå",
    "vi": "fjwz",
    "ar": "پچگی",
    "fa": "يكى",
    "ur": "يكةى",
}


@pytest.mark.parametrize("language", FOREIGN)
def test_many_texts_or_a_single_one_get_no_foreign_letter(language):
    for texts in (texts_in(language), [SENTENCES[language]] * 100):
        for kind in KINDS:
            written = letters_in(noise.corrupt(texts, kind, level=0.5))
            assert not written & {*FOREIGN[language]}, kind


def test_a_few_words_get_the_rest_of_their_languages_letters():
    assert letters_in(noise.corrupt(["їжак і єнот"] * 200, "insert", level=1)) == {*UKRAINIAN}


@pytest.mark.parametrize(
    ("language", "codec"),
    [("zh", "gb2312"), ("zh_Hant", "big5"), ("ja", "euc_jp"), ("ko", "euc_kr")],
)
def test_east_asian_texts_get_the_characters_of_their_own_standard(language, codec):
    texts = ["".join(filter(str.isalpha, text)) for text in texts_in(language)]
    for kind in ("typos", "substitute", "ocr"):
        written = "".join(letters_in(noise.corrupt(texts, kind, level=0.5)) - {*"".join(texts)})
        assert written.encode(codec, "ignore").decode(codec) == written != ""
        assert language != "ko" or len(written.encode(codec)) == 2 * len(written)


@pytest.mark.parametrize(("other", "count"), [("en", 5000), ("ru", 400)])
def test_in_a_mixed_file_no_text_gets_the_other_languages_letters(other, count):
    noised = noise.corrupt([*texts_in(other, count), *texts_in("uk", 100)], "typos", level=0.5)
    assert not letters_in(noised[count:]) & {*"ыэъ"}
    assert not letters_in(noised[:count]) & {*"іїєґ"}


@pytest.mark.parametrize("other", ["ru", "uk"])
def test_among_english_and_cyrillic_texts_each_keeps_to_its_script(other):
    texts = [f"15 {x} 3460!" for language in ("en", other) for x in texts_in(language, 100)]
    for kind in KINDS:
        noised = noise.corrupt(texts, kind, level=0.5)
        assert "".join(noised[:100]).isascii()
        assert not re.search("(?i)[a-zі]" if other == "ru" else "(?i)[a-z]", "".join(noised[100:]))


def test_a_few_ukrainian_texts_among_russian_ones_do_not_get_the_rarer_russian_letters_either():
    shared = "".join(sorted({*RUSSIAN} & {*UKRAINIAN})) * 10
    texts = [*texts_of(shared + "ы" * 8 + "эъё", 950), *texts_of(shared + "і" * 20, 50)]
    written = letters_in(noise.corrupt(texts, "insert", level=0.5)[950:])
    assert written == {*shared, "і"}


@pytest.mark.parametrize(("language", "kind"), [("pl", "ocr"), ("th", "ocr"), ("ar", "keyboard")])
def test_no_letter_of_another_script_and_no_ligature_is_written(language, kind):
    texts = [f"{text} — 3460" for text in texts_in(language)]
    assert not {*"".join(noise.corrupt(texts, kind, level=0.5))} & {*"бзочーﻻﻷﻵﻹ"}


def test_the_alphabet_does_not_depend_on_how_the_rows_are_sharded():
    rng = random.Random(0)
    texts = [chr(0x4E00 + rng.randrange(900)) for _ in range(6000)]  # so the sample matters
    table = pa.table({"id": range(len(texts)), "text": texts})
    parts = [table.slice(start, 700) for start in range(0, len(table), 700)]
    assert find_alphabet(parts[::-1]) == find_alphabet([table]) != find_alphabet(parts[:4])


@pytest.mark.parametrize(
    ("text", "slips"),
    [("ßz", "tugh67pü"), ("ά", "ςσζ;"), ("ש", "דז/'"), ("ก", "หดำพปแ")],
)
def test_the_keyboard_is_that_of_the_texts_language(text, slips):
    assert {*"".join(noise.corrupt([text] * 300, "keyboard", level=1))} - {"0"} == {*slips}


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
