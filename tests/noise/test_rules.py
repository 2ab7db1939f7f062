"""What holds for every kind."""

from functools import cache
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import LCSseq

import noise
from noise.kinds import KINDS
from noise.operation import text_steps
from noise.steps import as_documents, asked_rates, pooled, run_steps
from tests.support import tickets

AWKWARD = [
    "",
    " ",
    "a",
    "я",
    "🙂",
    "👩‍👩‍👧 ok",
    "a  b\r\n\tc ",
    "\0",
    "汉字没有空格",
    "مرحبا بكم",
    None,
]
every_kind = pytest.mark.parametrize("kind", KINDS)
PAIRS = [(text, text.replace("a", "я ").replace("e ", "")) for text in tickets(200)["text"]]


def apply(table, kind, **keys):
    return noise.apply(table, kind, **keys, **{"pairs": PAIRS} if kind == "learnt" else {})


def table_of(texts):
    labels = [f"class {row % 4}" for row in range(len(texts))]
    return pa.table(
        {"id": range(len(texts)), "text": pa.array(texts, pa.string()), "label": labels}
    )


CORPUS = table_of([*tickets(200)["text"], *AWKWARD * 5])


@cache
def prepared(rows=None):
    """A corpus and its context, which takes far longer to make than the noise does."""
    table = table_of([f"{text} café" for text in tickets(rows)["text"]]) if rows else CORPUS
    return table, noise.prepare(table)


@every_kind
@settings(max_examples=20)  # each has up to ten calls
@given(seed=st.integers(0, 2**32), level=st.floats(0, 1), shards=st.integers(1, 9))
def test_sharding_and_order_change_no_byte(kind, seed, level, shards):
    whole = apply(CORPUS, kind, level=level, seed=seed)
    order = np.random.default_rng(seed).permutation(len(CORPUS))
    context, shuffled = prepared()[1], CORPUS.take(order)
    parts = [
        apply(shuffled.slice(rows[0], len(rows)), kind, level=level, seed=seed, context=context)
        for rows in np.array_split(range(len(CORPUS)), shards)
    ]
    assert pa.concat_tables(parts).sort_by("id").equals(whole.sort_by("id"))


@every_kind
def test_level_0_is_the_identity(kind):
    noised = apply(CORPUS, kind, level=0)
    assert noised.select(["id", "text", "label"]).to_pylist() == CORPUS.to_pylist()


@every_kind
@given(texts=st.lists(st.text() | st.sampled_from(AWKWARD), min_size=2), level=st.floats(0, 1))
def test_any_text_comes_out_as_valid_utf8(kind, texts, level):
    noised = apply(table_of(texts), kind, level=level)
    noised.validate(full=True)
    assert noised["id"].to_pylist()[: len(texts)] == list(range(len(texts)))
    assert noised["text"].is_null().to_pylist()[: len(texts)] == [text is None for text in texts]


@pytest.mark.parametrize("kind", KINDS)
def test_a_document_hit_at_one_level_is_hit_at_a_higher_one(kind):
    corpus = table_of([f"é{text[:9]}" for text in tickets(500)["text"]])

    def hit(level):
        clean = {row["id"]: row for row in apply(corpus, kind, level=0).to_pylist()}
        rows = apply(corpus, kind, level=level).to_pylist()
        return {row["id"] for row in rows if row != clean.get(row["id"])}

    assert set() < hit(0.1) < hit(0.2) < hit(0.4)


@every_kind
def test_another_seed_gives_other_noise(kind):
    first, second = (apply(CORPUS, kind, level=0.5, seed=seed) for seed in (0, 1))
    assert not first.equals(second)


@every_kind
def test_decomposed_text_gets_the_noise_of_composed_text_and_stays_decomposed(kind):
    texts = ("a" + tickets(40)["text"].str[:40]).str.translate(str.maketrans("aeo", "ệй한"))
    found = {
        form: apply(table_of(texts.str.normalize(form)), kind, level=0.3).to_pandas()
        for form in ("NFC", "NFD")
    }
    assert found["NFD"].equals(found["NFC"].assign(text=found["NFC"]["text"].str.normalize("NFD")))


def test_a_text_of_mixed_forms_keeps_the_bytes_of_all_that_noise_leaves():
    text = " ".join(normalize("NFD" if n % 3 else "NFC", f"é{n}한") + "\u095b" for n in range(40))
    forms = text, normalize("NFC", text)
    [mixed], [plain] = (noise.corrupt([x], "word-drop", level=0.3) for x in forms)
    assert normalize("NFC", mixed) == plain != forms[1]
    assert LCSseq.similarity(text, mixed) == len(mixed)


def test_other_columns_come_along_with_replicas_too():
    table = CORPUS.append_column("team", pa.array([f"t{row}" for row in range(len(CORPUS))]))
    noised = noise.apply(table, "historical", level=1)
    assert noised["team"].to_pylist() == [f"t{row}" for row in noised["source_id"].to_pylist()]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: noise.corrupt("one text", "typos", level=0.1), "list of texts"),
        (lambda: noise.corrupt(["a"], "typo", level=0.1), "no noise kind"),
        (lambda: noise.corrupt(["a"], "typos", level=10), "from 0 to 1"),
        (lambda: noise.corrupt(["a"], "flip-classes", level=0.1), "changes labels"),
        (lambda: noise.apply(pa.table({"text": ["a"]}), "duplicates", level=1), "two classes"),
        (lambda: noise.apply(pa.table({"text": ["a"] * 2, "id": [1, 1]}), "typos", level=1), "id"),
    ],
)
def test_misuse_is_explained(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


@pytest.mark.parametrize("kind", sorted({*KINDS} - {"learnt"}))  # whose rates its pairs set
def test_the_measured_rates_are_those_that_the_kind_asks_for(kind):
    (table, context), steps = prepared(4000), KINDS[kind]().steps(0.3)
    measured = pooled([run_steps(as_documents(table), steps, 0, context).rates])
    common = {"changed_texts", "wrong_labels", *["changed_characters"] * bool(text_steps(steps))}
    assert set(measured) - set(asked_rates(steps)) == common
    for name, rate in asked_rates(steps).items():
        assert measured[name] == pytest.approx(rate, abs=0.02)
