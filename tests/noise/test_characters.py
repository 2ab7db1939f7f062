"""The text kinds beside `typos`. Rates are counted from the texts, and not taken from a kernel."""

from collections import Counter

import pyarrow as pa
import pytest

import noise
from noise.kinds import KINDS
from noise.steps import as_documents, pooled, run_steps
from tests.support import tickets

ENGLISH = list(tickets(1000)["text"])
RUSSIAN = [text.translate({97 + n: 0x430 + n for n in range(26)}) for text in ENGLISH]


def differing(before, after):
    return sum(a != b for a, b in zip("".join(before), "".join(after), strict=True))


def size(texts):
    return len("".join(texts))


def letters(texts):
    return size(texts) - "".join(texts).count(" ")


def words(texts):
    return len(" ".join(texts).split())


COUNTED = {
    "insert": ("inserted", lambda a, b: size(b) / size(a) - 1),
    "delete": ("deleted", lambda a, b: 1 - size(b) / size(a)),
    "substitute": ("substituted", lambda a, b: differing(a, b) / letters(a)),
    "keyboard": ("mistyped", lambda a, b: differing(a, b) / letters(a)),
    "word-drop": ("words_dropped", lambda a, b: 1 - words(b) / words(a)),
}


def measured(texts, kind, level):
    documents = as_documents(pa.table({"text": texts}))
    noised = run_steps(documents, KINDS[kind]().steps(level), 0, noise.prepare(documents))
    return noised.table["text"].to_pylist(), pooled([noised.rates])


@pytest.mark.parametrize("kind", COUNTED)
@pytest.mark.parametrize("texts", [ENGLISH, RUSSIAN], ids=["en", "ru"])
@pytest.mark.parametrize("level", [0.05, 0.5, 1])
def test_the_level_is_the_share_edited_and_is_recorded(kind, texts, level):
    (after, rates), (name, count) = measured(texts, kind, level), COUNTED[kind]
    assert count(texts, after) == pytest.approx(level, abs=0.01)
    assert rates[name] == pytest.approx(count(texts, after))


@pytest.mark.parametrize("level", [0.05, 0.5, 1])
def test_swap_moves_that_share_of_characters_by_one_place(level):
    text = "aя🙂b汉" * 100
    after, rates = measured([text] * 200, "swap", level)
    assert differing([text] * 200, after) / (500 * 200) == pytest.approx(level, abs=0.01)
    assert rates["swapped"] == differing([text] * 200, after) / (500 * 200)
    assert all(c in text[max(n - 1, 0) : n + 2] for n, c in enumerate(after[0]))
    assert Counter(after[0]) == Counter(text)


@pytest.mark.parametrize("level", [0.05, 0.5, 1])
def test_ocr_misreads_that_share_of_characters(level):
    before = list("aemxыд汉7" * 2000)
    after, rates = measured(before, "ocr", level)
    share = sum(a != b for a, b in zip(before, after, strict=True)) / len(before)
    assert share == pytest.approx(level, abs=0.01) == rates["misread"]


def outcomes(text, kind):
    return set(noise.corrupt([text] * 2000, kind, level=1))


def test_ocr_confuses_merges_and_splits():
    assert outcomes("rn", "ocr") == {"m"}
    assert outcomes("m", "ocr") == {"rn", "m "}
    assert outcomes("8 \n", "ocr") == {"B \n", "8  \n"}


def test_a_slip_hits_a_neighbouring_key_and_spares_what_is_off_the_layouts():
    assert outcomes("s", "keyboard") == set("adwezx")
    assert outcomes("Ы", "keyboard") == set("ФВЦУЯЧ")
    assert outcomes("5", "keyboard") == set("46")
    assert outcomes("汉 の🙂,", "keyboard") == {"汉 の🙂,"}


def test_a_substitute_is_another_letter_of_the_same_script_and_case():
    assert outcomes("Q", "substitute") == set("ABCDEFGHIJKLMNOPRSTUVWXYZ")
    assert outcomes("я", "substitute") == {chr(point) for point in range(ord("а"), ord("я"))}
    assert outcomes("1 ,🙂", "substitute") == {"1 ,🙂"}


def test_mojibake_is_utf8_read_as_windows_1252_in_that_share_of_documents():
    text = "café “ok 🙂 привет"
    after = Counter(noise.corrupt([text] * 10_000, "mojibake", level=0.3))
    assert after.keys() == {text, text.encode().decode("cp1252")}
    assert after[text] == pytest.approx(7000, abs=150)
    assert outcomes("с", "mojibake") == {"Ñ\x81"}


def test_dropped_words_leave_the_rest_as_it_was():
    after = set(noise.corrupt([" a\tb\n"] * 100, "word-drop", level=0.5))
    assert after == {" a\tb\n", " b\n", " a\t", " "}
