"""The marks in an example show what the noise did."""

import random
from string import ascii_lowercase

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import LCSseq

import noise
from noise.kinds import KINDS
from noise.steps import CHANGED_CHARACTERS, as_documents, pooled, run_steps
from sweep.pages.edits import pieces

WORDS = {
    "English": "the a of to parcel is late and my invoice shows wrong total please help me log in again",
    "Russian": "и в не на посылка пришла поздно счёт неверный помогите мне войти снова пожалуйста",
    "Chinese": "的 了 我 包裹 迟到 发票 金额 错误 请 帮助 重新 登录 账户 今天 没有 收到 客服 退款",
    "Thai": "พัสดุ มา ช้า และ ใบแจ้งหนี้ ยอด ผิด กรุณา ช่วย ฉัน เข้า สู่ ระบบ อีก ครั้ง",
    "Hindi": "का है और पार्सल देर से आया बिल में राशि गलत कृपया मेरी मदद करें फिर",
}  # fmt: skip


def texts_in(script, words):
    rng, space = random.Random(0), "" if script in ("Chinese", "Thai") else " "
    return [space.join(rng.choices(WORDS[script].split(), k=words)) for _ in range(30)]


def marked_share(texts, noised, *changes):
    """Give the marked characters for each one that is shown of the texts before noise."""
    found = [piece for pair in zip(texts, noised, strict=True) for piece in pieces(*pair)]
    shown = sum(len(text) for change, text in found if change != "added")
    return sum(len(text) for change, text in found if change in changes) / shown


@pytest.mark.parametrize("script", WORDS)
@pytest.mark.parametrize(
    ("kind", "rate", "marks"),
    [
        ("typos", "deleted", ["removed"]),
        ("typos", "inserted", ["added"]),
        ("swap", "swapped", ["removed", "added"]),
        *((x, CHANGED_CHARACTERS, ["removed"]) for x in ("substitute", "keyboard", "delete", "word-drop")),
        ("insert", CHANGED_CHARACTERS, ["added"]),
    ],
)  # fmt: skip
def test_the_marked_share_is_the_measured_one(kind, rate, marks, script):
    texts = texts_in(script, 30) + texts_in(script, 200)[:5]  # the long ones are shown in part
    table = as_documents(pa.table({"text": texts}))
    noised = run_steps(table, KINDS[kind]().steps(0.1), 0, noise.prepare(table))
    share = marked_share(texts, noised.table["text"].to_pylist(), *marks)
    assert share == pytest.approx(pooled([noised.rates])[rate], abs=0.01)


@pytest.mark.parametrize("script", WORDS)
@pytest.mark.parametrize("kind", ["ocr", "mojibake", "learnt"])
def test_misread_letters_are_struck_out_and_few_others(kind, script):
    texts = texts_in(script, 15)
    scanned = noise.corrupt(texts, "ocr", level=0.1)
    pairs = {"pairs": [*zip(texts, scanned, strict=True)]} if kind == "learnt" else {}
    noised = scanned if kind == "ocr" else noise.corrupt(texts, kind, level=1, **pairs)
    kept = sum(map(LCSseq.similarity, texts, noised)) / sum(map(len, texts))
    assert marked_share(texts, noised, "removed") == pytest.approx(1 - kept, abs=0.01)


@pytest.mark.parametrize("script", WORDS)
def test_a_cut_end_and_added_filler_are_marked_whole(script):
    texts = texts_in(script, 30)
    for text, cut in zip(texts, noise.corrupt(texts, "truncate", level=0.5), strict=True):
        assert [piece.text for piece in pieces(text, cut)] == [
            *filter(None, [cut, text[len(cut) :]])
        ]
    for pair in zip(texts, noise.corrupt(texts, "irrelevant", level=0.5), strict=True):
        changes = [piece.change for piece in pieces(*pair)]
        assert "removed" not in changes and changes.count("added") <= 3


def test_letters_of_unrelated_words_are_not_paired():
    before, after = (
        "my parcel never came and nobody answers",
        "my parcel Sent from this phone today",
    )
    assert [piece.change for piece in pieces(before, after)] == ["kept", "removed", "added"]


@pytest.mark.parametrize(("kind", "never"), [("word-drop", "added"), ("irrelevant", "removed")])
def test_the_cut_of_a_stored_example_is_not_shown_as_an_edit(kind, never):
    rng = random.Random(0)
    words = ["".join(rng.choices(ascii_lowercase, k=6)) for _ in range(1000)]
    texts = [" ".join(words[row::10]) for row in range(10)]
    for text, noised in zip(texts, noise.corrupt(texts, kind, level=0.5), strict=True):
        assert never not in dict(pieces(text[:200], noised[:200], cut_at=200))


def test_a_lone_edit_in_a_long_text_is_shown():
    text = " ".join(f"word{number}" for number in range(1000))
    first, edit, last = pieces(text, text.replace("word700", "wod700"))
    assert edit == ("removed", "r") and first.text.startswith("… word") and last.text.endswith(" …")


def test_a_long_example_is_shortened_between_words():
    text = "parcels " * 100
    [(_, short)] = pieces(text, text)
    assert set(short.split()) == {"parcels", "…"}


@given(st.text("ab я", max_size=60), st.text("ab я", max_size=60))
def test_an_examples_pieces_spell_both_texts(before, after):
    for text, lacks in ((before, "added"), (after, "removed")):
        assert (
            "".join(piece.text for piece in pieces(before, after) if piece.change != lacks) == text
        )
