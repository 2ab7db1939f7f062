"""Which texts count as copies of one another."""

import random
import unicodedata

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sweep.store.copies import copies_among, first_copies
from tests.support import templates

# Letters, what stands between two words, and the length of a word.
SCRIPTS = {
    "latin": ("abcdeéfghiklmnoöprstuvz", " ", 6),
    "cyrillic": ("абвгдеёжзийклмнопрстуф", " ", 6),
    "arabic": ("ابتثجحخدذرزسشصضطعفقكلمنهوي", " ", 6),
    "korean": ("".join(map(chr, range(0xAC00, 0xD000, 37))), " ", 3),
    "chinese": ("".join(map(chr, range(0x4E10, 0x4F10))), "", 2),
    "thai": ("กขคงจฉชซดตถทนบปผพฟมยรลวสหอ", "", 6),
}


class Writer:
    def __init__(self, script="latin"):
        self.random = random.Random(0)
        self.letters, self.space, self.size = SCRIPTS[script]
        self.hello, *self.closings = (self.words(count) for count in (1, 1, 2, 4))

    def words(self, count):
        words = ("".join(self.random.choices(self.letters, k=self.size)) for _ in range(count))
        return self.space.join(words)

    def number(self, text):
        return f"{text} #{self.random.randrange(11, 10**6)}"

    def date(self, text):
        month = self.random.choice(["janvier", "mars", "avril", "mai", "juin", "juillet", "août"])
        return f"{text} ({self.random.randint(1, 28)} {month} 2024, {self.random.randrange(24)}:05)"

    def hex_id(self, text):
        return f"[{self.random.getrandbits(48):012x}] {text}"

    def address(self, text):
        return f"{text} <{''.join(self.random.choices('abcdefg', k=6))}.x@example.org>"

    def name(self, text):
        return f"{self.hello}, {self.words(1)}! {text}"

    def signature(self, text):
        return f"{text}\n\n{self.random.choice(self.closings)},\n{self.words(1)}"

    def typo(self, text):
        at = self.random.randrange(len(text))
        return text[:at] + self.random.choice(["", *self.letters[:2]]) + text[at + 1 :]

    def encoding(self, text):
        return unicodedata.normalize(self.random.choice(["NFC", "NFD"]), text)


def groups(texts, labels=None):
    return first_copies(pa.array(texts), None if labels is None else pd.Series(labels))


def among_others(*texts):
    """Group these texts in a file of which they are a small part."""
    writer = Writer()
    others = [writer.words(9) for _ in range(10 * len(texts))]
    return groups([*texts, *others])[: len(texts)].tolist()


@given(st.lists(st.text("aAжЖéÉe\u0301σςΣ猫한🙂1. \t\n\u00a0", max_size=3), max_size=40))
def test_tiny_texts_are_copies_if_equal_without_case_spacing_and_encoding(texts):
    texts = [text for text in texts if not unicodedata.combining((text.split() or "a")[-1][0])]
    plain = [" ".join(unicodedata.normalize("NFD", text).casefold().split()) for text in texts]
    assert first_copies(pa.array(texts, pa.string())).tolist() == list(map(plain.index, plain))


@pytest.mark.parametrize("script", SCRIPTS)
def test_the_fillings_of_a_template_are_one_text_in_any_script(script):
    writer, truth = Writer(script), np.repeat(np.arange(30), 5)
    messages = [writer.words(14) for _ in range(30)]
    for kind in ("number", "date", "hex_id", "address", "name", "signature", "typo", "encoding"):
        found = groups([getattr(writer, kind)(messages[each]) for each in truth], truth % 3)
        assert (truth[found] == truth).all(), kind
        assert len({*found}) <= (33 if kind in ("date", "name", "typo") else 30), kind


def test_numbers_that_count_up_from_0_are_references():
    assert {*among_others(*(f"parcel {n} is late" for n in range(20)))} == {0}
    assert among_others("3月5日股市早班车", "4月1日股市早班车") == [0, 0]


@pytest.mark.parametrize(
    "texts",
    [
        ["I give this hotel 1 star", "I give this hotel 5 stars", "I give this hotel 4 stars"],
        [f"my rating for the hotel is {n}/10" for n in range(11)],
        ["I would recommend it", "I would not recommend it"],
        ["your claim is approved", "your claim is rejected"],
        ["it has arrived :)", "it has arrived :("],
        ["我对这家酒店很满意", "我对这家酒店很不满意"],
    ],
)
@pytest.mark.parametrize(
    "story", ["", "We stayed there for a week with the children in summer, and "]
)
def test_a_small_difference_that_may_decide_the_label_keeps_texts_apart(texts, story):
    assert among_others(*(story + text for text in texts)) == [*range(len(texts))]


def test_short_texts_that_resemble_each_other_stay_apart():
    things = ("card", "cart", "transfer", "payment", "account", "refund", "pin", "loan", "wallet")
    texts = [f"{ask} my {x}?" for x in things for ask in ("Where is", "How do I cancel")]
    texts += ["48213", "99120", "a@example.org", "b@example.org"]
    assert among_others(*texts) == [*range(len(texts))]


@pytest.mark.parametrize("form", ["{message}\n\n{shared}", "{shared}\n\nHi, {message}"])
@pytest.mark.parametrize("threads", [1, 8])
def test_boilerplate_and_quoted_threads_do_not_join_different_messages(form, threads):
    writer = Writer()
    shared = [writer.words(80) for _ in range(threads)]
    texts = [form.format(message=writer.words(5), shared=shared[n % threads]) for n in range(120)]
    found = groups(
        [*texts, writer.typo(texts[0]), writer.number(texts[1]), writer.number(texts[1])]
    )
    assert found.tolist() == [*range(120), 0, 121, 121]


def test_closing_words_are_a_signature_unless_they_go_with_the_label():
    writer = Writer()
    stories = [writer.words(12) for _ in range(20)]
    texts = [f"{story}. {last}." for story in stories for last in ("Excellent", "Terrible")]
    assert len({*groups(texts, [n // 2 % 2 for n in range(40)])}) == 20
    assert len({*groups(texts, [n % 2 for n in range(40)])}) == 40


def test_a_chain_of_texts_that_each_resemble_the_next_is_no_group():
    writer, texts = Writer(), []
    words = writer.words(12).split()
    for step in range(60):
        words[step * 5 % 12] = writer.words(1)
        texts.append(" ".join(words))
    for step in range(60):
        words[step * 5 % 12] = words[step * 5 % 12][1:] + "x" if step % 2 else writer.words(1)
        texts.append(" ".join(words))
    assert np.bincount(among_others(*texts)).max() <= 3


def test_a_template_that_cannot_be_held_out_stays_apart_and_a_note_says_so():
    texts = [f"{what} {n} is late" for what in ("parcel", "invoice") for n in range(20)]
    found = copies_among(pa.array([*texts, texts[0].upper()]))
    assert found.first.tolist() == [*range(40), 0]
    assert found.notes[0].startswith("41 rows follow a few templates")

    frame = templates()
    frame.loc[frame["template"] == 0, "label"] = "a class that is one template"
    sizes = pd.Series(groups(frame["text"], frame["label"])).groupby(frame["template"]).nunique()
    assert sizes.tolist() == [10] + [1] * 59


def test_the_order_of_the_rows_and_their_case_change_nothing():
    writer = Writer()
    messages = [writer.words(8) for _ in range(40)] * 6
    texts = pd.Series([writer.signature(writer.name(writer.typo(x))) for x in messages] * 2)
    labels = pd.Series(writer.random.choices("abc", k=len(texts)))
    order = np.random.default_rng(0).permutation(len(texts))
    pairs = {*zip(groups(texts, labels)[order], groups(texts[order].str.upper(), labels[order]), strict=True)}  # fmt: skip
    assert 40 <= len(pairs) == len(dict(pairs)) == len({b for _, b in pairs}) < 120


def test_real_short_questions_are_hardly_ever_joined(real_data):
    frame = pd.read_parquet(real_data("banking-sources.parquet"))
    first = groups(frame["text"], frame["label"])
    assert (first != frame.index).mean() < 0.003
    assert (frame["label"].to_numpy()[first] == frame["label"]).mean() > 0.9995
