"""Signs of trouble that templates, capitals and other code pages might give or hide."""

import random
from string import ascii_lowercase

import pandas as pd
import pytest

from sweep.questions.audit.signs import _BROKEN, _cuts, _matching

HAN = "".join(map(chr, range(0x4E00, 0x5000)))
FORMS = ("{} wants a flight to {}", "{} asks about the refund for an order that went to {}")


def word(rng, size, letters=ascii_lowercase):
    return "".join(rng.choices(letters, k=size))


def prose(rng):
    return " ".join(word(rng, rng.randint(2, 9)) for _ in range(rng.randint(20, 40)))


@pytest.mark.parametrize(
    ("make", "cuts"),
    [
        (lambda rng: " ".join(word(rng, 6) for _ in range(rng.randint(4, 9))), []),
        (lambda rng: "，".join(word(rng, 4, HAN) for _ in range(rng.randint(5, 9))), []),
        (lambda rng: rng.choice(FORMS).format(word(rng, 6), word(rng, 8)), []),
        (lambda rng: rng.choice(FORMS).format(*(word(rng, rng.randint(4, 7)) for _ in "ab")), []),
        (lambda rng: "Merge " + word(rng, 40, "0123456789abcdef"), []),
        (lambda rng: f"Message from the web form: {prose(rng)}"[:80], ["at 80 characters"]),
        (lambda rng: prose(rng)[:68] + " [truncated]", ["at 80 characters"]),
    ],
)
def test_templates_are_no_cut_but_free_text_within_one_is(make, cuts):
    rng = random.Random(0)
    assert [what for what, _ in _cuts(pd.Series([make(rng) for _ in range(500)]))] == cuts


@pytest.mark.parametrize(
    ("text", "written", "read", "sign"),
    [
        ("Посылка не пришла", "utf-8", "cp1251", "UTF-8 read as Windows-1251"),
        (
            "Посылка пришла поздно и разбитая",
            "cp1251",
            "cp1252",
            "another script read as Windows-1252",
        ),
        ("荷物が届きません", "utf-8", "cp932", "UTF-8 read as GBK or Shift JIS"),
        ("你好，包裹没到，请查一下。", "utf-8", "gbk", "UTF-8 read as GBK or Shift JIS"),
        ("São Paulo", "utf-8", "cp1252", "UTF-8 read as Windows-1252"),
        ("CAFÉ", "utf-8", "cp1252", "UTF-8 read as Windows-1252"),
        ("“MAÇÃ” «AMANHÃ» PÅ… РЕСУРСЫ СССР", "utf-8", "utf-8", None),
    ],
)
def test_a_wrong_code_page_is_named_in_any_script(text, written, read, sign):
    texts = pd.Series([text.encode(written).decode(read, "ignore")])
    assert [what for what, _ in _matching(texts, _BROKEN)] == [sign] * bool(sign)
