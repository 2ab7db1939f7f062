"""An audit's statistics, signs and reading of labels, without Ray."""

import random

import pandas as pd
import pytest
from scipy.stats import binomtest

from sweep.checking.copying import JudgedLabels
from sweep.checking.estimates import error_rate_after
from sweep.checking.labelled_file import LabelledFile
from sweep.questions.audit import estimates
from sweep.questions.audit.signs import signs_of
from sweep.study.loading import load_table
from tests.support import tickets


def wilson(hits, total):
    return binomtest(hits, total).proportion_ci(method="wilson")


def labels(*runs):
    return pd.Series([name for name, count in runs for _ in range(count)], dtype="str")


@pytest.fixture
def data(tmp_path):
    def data(frame):
        frame.to_parquet(tmp_path / "a.parquet")
        return LabelledFile.read(load_table(tmp_path / "a.parquet"))

    return data


@pytest.mark.parametrize(
    ("agreeing", "verdict"), [(950, "flatters"), (810, "cannot tell"), (600, "understates")]
)
def test_the_verdict_follows_the_interval(agreeing, verdict):
    given, checked = labels(("a", agreeing), ("b", 1000 - agreeing)), labels(("a", 160), ("b", 40))
    assert estimates.accuracy(labels(("a", 1000)), given, checked).dirty_score == verdict


@pytest.mark.parametrize("hits", [100, 160, 200])
def test_so_many_more_rows_halve_the_interval(hits):
    checked, before = labels(("a", 200)), wilson(hits, 200)
    total = 200 + estimates.progress(checked, estimates.share(hits, 200)).more_to_halve
    after = wilson(round(hits / 200 * total), total)
    assert (after.high - after.low) / (before.high - before.low) == pytest.approx(0.5, abs=0.002)


def test_models_are_compared_by_mcnemars_exact_test_with_holms_correction():
    models = {
        "worst": labels(("b", 30), ("a", 70)),
        "best": labels(("a", 95), ("b", 5)),
        "near": labels(("b", 7), ("a", 93)),
    }
    found = estimates.comparisons(models, labels(("a", 100)))
    assert [(each.better, each.worse, each.wins, each.losses) for each in found] == [
        ("best", "near", 7, 5), ("best", "worst", 30, 5), ("near", "worst", 23, 0)
    ]  # fmt: skip
    plain = [binomtest(won, total).pvalue for won, total in ((7, 12), (30, 35), (23, 23))]
    assert [each.p_value for each in found] == pytest.approx([plain[0], 2 * plain[1], 3 * plain[2]])


def test_a_few_wrong_fixes_cannot_spoil_more_labels_than_they_change():
    given, checked = labels(("a", 1000)), labels(("a", 20))
    fixed = given.mask(given.index.isin([0, 500]), "b")
    found = error_rate_after(given, fixed, fixed[:1], checked)
    assert found.estimate == pytest.approx(0.002)
    assert found.high == pytest.approx(wilson(0, 20).high + 0.002, abs=0.002)


@pytest.mark.parametrize(("junk_removed", "newly_labelled", "left"), [(150, 0, 60 / 450), (75, 0, 135 / 525), (150, 50, 60 / 500)])  # fmt: skip
def test_the_wrong_share_after_fixes_is_of_the_rows_that_then_have_a_label(
    junk_removed, newly_labelled, left
):
    given = labels(("a", 600))
    truth = labels(("none of these", 150), ("b", 60), ("a", 390))
    fixed = labels((None, junk_removed), ("a", 600 - junk_removed + newly_labelled))
    changes, given = fixed[fixed.isna() | (fixed.index >= 600)], given.reindex(fixed.index)
    judged = JudgedLabels.of(given, given, truth[::3], changes, given[:0], given[:0])
    found = judged.error_rate(changes, changes.fillna("none of these"))
    assert found.estimate == pytest.approx(left)
    assert found.low < left < found.high


def prose(letters="abcdefghijklmnop"):
    rng = random.Random(0)
    words = ["".join(rng.choices(letters, k=rng.randint(2, 9))) for _ in range(500)]
    texts = [" ".join(rng.choices(words, k=rng.randint(15, 80))) + "." for _ in range(1000)]
    return pd.DataFrame({"text": texts, "label": ["a", "b"] * 500})


def found_in(own):
    return {
        each.what: each.rows
        for sign in signs_of(own, own.usable["label"])
        for each in sign.instances
    }


@pytest.mark.parametrize(
    ("change", "letters", "expected"),
    [
        (lambda text: text, "abcdéñüß", {}),
        (lambda text: text[:60], "abcdefgh", {"at 60 characters": 50}),
        (lambda text: text[:57] + "...", "абвгдежз", {"at 60 characters": 50}),
        (lambda text: " ".join(text.split()[:12]), "abcdefgh", {"at 12 words": 50}),
        (lambda text: f"{text}\nSent from\u00a0my phone (2.0)", "abcdefgh", {"Sent from my phone (2.0)": 50}),
        (lambda text: text.encode().decode("cp1252", "ignore"), "абвгдежз", {"UTF-8 read as Windows-1252": 50}),
        (lambda text: text.replace(" ", "<br />", 1), "abcdefgh", {"tags, such as <br>": 50}),
        (lambda text: text.replace(" ", " &#39;", 1), "abcdefgh", {"entities, such as &amp;": 50}),
        (lambda text: text.replace(" ", " <a@b.org> x<a and y>b R&D; ", 1), "abcdefgh", {}),
        (lambda text: text.replace(" ", " #12; my amp; ", 1), "abcdefgh", {}),
        (lambda text: text.replace(" ", (" #39;", " quot;", " #36;5")[len(text) % 3], 1), "abcdefgh", {"entities that have lost their &, such as #39;": 50}),
        (lambda text: " ", "abcdefgh", {"left out of the audit": 50}),
    ],
)  # fmt: skip
def test_what_is_planted_is_found_and_nothing_else(data, change, letters, expected):
    frame = prose(letters)
    frame.loc[:49, "text"] = frame["text"][:50].map(change)
    assert found_in(data(frame)) == expected


SCRIPTS = {
    "Thai": "กขคงจฉชซญดตถทนบปผพฟมยรลวสหอ",
    "Chinese": "".join(map(chr, range(0x4E00, 0x5000))),
    "Khmer": "កខគឃងចឆជឈញដឋឌឍណតថទធនបផពភមយរលវសហ",
    "Russian": "абвгдежзиклмнопрст",
}
every_script = pytest.mark.parametrize("script", SCRIPTS)


def unspaced(script):
    """Short texts whose words all have two letters, so their bytes come in steps of four or six."""
    rng = random.Random(0)
    texts = ["".join(rng.choices(SCRIPTS[script], k=2 * rng.randint(4, 30))) for _ in range(1000)]
    return pd.DataFrame({"text": texts, "label": ["a", "b"] * 500})


@every_script
def test_letters_of_several_bytes_are_no_cut_but_a_limit_in_bytes_is(data, script):
    frame = unspaced(script)
    assert found_in(data(frame)) == {}
    whole = [("1" * (row % 7) + text).encode() for row, text in enumerate(frame["text"])]
    frame["text"] = [each[:64].decode(errors="ignore") for each in whole]
    [(what, rows)] = found_in(data(frame)).items()
    assert what == "at 64 bytes"
    assert rows == pytest.approx(sum(len(each) > 64 for each in whole), rel=0.06)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: (text * 4)[:29] + "।",
        lambda text: (text * 4)[:28] + "。」",
        lambda text: (text * 4)[:29] + "؟",
        lambda text: text[:8],
        lambda text: f"您的订单{ord(text[0]) * ord(text[1]):016}已经发货",
    ],
)
def test_sentences_names_and_forms_of_one_length_are_no_cut(data, change):
    frame = unspaced("Chinese")
    found = found_in(data(frame.assign(text=frame["text"].map(change))))
    assert not [what for what in found if what.startswith("at ")]


@pytest.mark.parametrize(
    ("script", "ending", "is_boilerplate"),
    [
        ("Thai", "ส่งจากโทรศัพท์มือถือของฉัน", True),
        ("Thai", "ขอบคุณครับ", False),
        ("Khmer", "បានផ្ញើពីទូរស័ព្ទដៃរបស់ខ្ញុំ", True),
        ("Chinese", "来自我的华为手机", True),
        ("Chinese", " 发自我的iPhone", True),
        ("Chinese", "谢谢你们", False),
    ],
)
def test_without_spaces_a_signature_is_boilerplate_and_two_words_are_not(
    data, script, ending, is_boilerplate
):
    frame = unspaced(script)
    frame.loc[:49, "text"] += ending
    assert found_in(data(frame)) == ({ending.strip(): 50} if is_boilerplate else {})


def test_two_classes_that_the_model_mixes_up_are_named(data):
    own = data(tickets())
    predicted = own.usable["label"].mask(
        (own.usable["label"] == "bug") & (own.usable["id"] < 90), "billing"
    )
    [pair] = signs_of(own, predicted)[1].instances
    assert (pair.what, pair.rows) == ("“billing” and “bug”, in 15% of their rows", 30)


def test_no_truncation_is_claimed_on_imdb(real_data):
    own = LabelledFile.read(load_table(real_data("imdb.parquet")))
    assert not [what for what in found_in(own) if what.startswith("at ")]
