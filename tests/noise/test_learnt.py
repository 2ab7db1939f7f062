"""`learnt`, on channels whose rates we know because we made them."""

import pickle
import random
from itertools import product

import pandas as pd
import pytest
from rapidfuzz.distance import Levenshtein

import noise
from noise.channel.alignment import align
from noise.kinds.learnt import Learnt
from sweep.store.keys import definition

LATIN, CYRILLIC, CHINESE = "abcdefghijkl", "абвгдежзиклм", "我你他好包裹迟到发票错误"


def texts(letters=LATIN, count=1000, seed=0, space=" "):
    """Ten words each: "the" twice, and others that hardly ever repeat."""
    rng = random.Random(seed)
    words = [["".join(rng.choices(letters, k=6)) for _ in range(8)] for _ in range(count)]
    return [space.join(["the", *each[:4], "the", *each[4:]]) for each in words]


def pairs_of(rights, old, new, rate):
    """Each `old` becomes `new` with this probability."""
    rng = random.Random(1)

    def noisy(first, *rest):
        return first + "".join((new if rng.random() < rate else old) + each for each in rest)

    return [(text, noisy(*text.split(old))) for text in rights]


def count(part, some):
    return sum(text.count(part) for text in some)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [({"level": 1}, 0.3), ({"level": 0.5}, 0.15), ({"level": 1, "strength": 2}, 1 - 0.7**2)],
)
def test_a_known_word_is_confused_as_often_as_the_level_says(keys, expected):
    pairs, new = pairs_of(texts(), "the", "thy", 0.3), texts(count=3000, seed=5)
    noised = noise.corrupt(new, "learnt", pairs=pairs, **keys)
    assert count("thy", noised) / count("the", new) == pytest.approx(expected, abs=0.03)
    assert [text.replace("thy", "the") for text in noised] == new


@pytest.mark.parametrize(("letters", "space"), [(LATIN, " "), (CYRILLIC, " "), (CHINESE, "")])
def test_an_edit_of_characters_reaches_new_texts_in_any_script(letters, space):
    old, new = letters[0], letters[-1]
    rights, others = (texts(letters[:-1], seed=seed, space=space) for seed in (0, 5))
    noised = noise.corrupt(others, "learnt", level=1, pairs=pairs_of(rights, old, new, 0.2))
    assert count(new, noised) / count(old, others) == pytest.approx(0.2, abs=0.03)
    restored = (text.replace(new, old) for text in noised)
    assert sum(map(Levenshtein.distance, restored, others)) < 0.1 * count(new, noised)


@pytest.mark.parametrize(("old", "new"), [(" ", ""), ("a", "a ")], ids=["merges", "splits"])
def test_merges_and_splits_come_at_their_rate(old, new):
    others = texts(seed=5)
    noised = noise.corrupt(others, "learnt", level=1, pairs=pairs_of(texts(), old, new, 0.1))
    change = abs(count(" ", noised) - count(" ", others))
    assert change / count(old, others) == pytest.approx(0.1, abs=0.02)


def test_whole_texts_are_garbled_as_often_as_in_the_pairs():
    pairs = [(text, "<unk>" if n % 10 == 0 else text) for n, text in enumerate(texts())]
    others = texts(seed=5, count=3000)
    noised = noise.corrupt(others, "learnt", level=1, pairs=pairs)
    changed = [new for old, new in zip(others, noised, strict=True) if new != old]
    assert len(changed) / len(others) == pytest.approx(0.1, abs=0.02)
    assert {*" ".join(changed).split()} == {"<unk>"}


def test_texts_come_out_blank_as_often_as_in_the_pairs():
    pairs = [(text, "" if n % 5 == 0 else text) for n, text in enumerate(texts())]
    for level in (0.5, 1):
        noised = noise.corrupt(texts(seed=5, count=3000), "learnt", level=level, pairs=pairs)
        assert noised.count("") / 3000 == pytest.approx(0.2 * level, abs=0.02)


@pytest.mark.parametrize("letters", [LATIN, CYRILLIC, "αβγδεζηθικλμ", "ａｂｃｄｅｆｇｈｉｊｋｌ"])
def test_the_same_errors_are_made_whatever_the_case_of_the_texts_and_of_the_pairs(letters):
    pairs = pairs_of(texts(letters, count=200), letters[0], letters[1] * 2, 0.2)
    pairs = [(right, noisy.replace("the", "thy", n % 2)) for n, (right, noisy) in enumerate(pairs)]
    others = texts(letters, count=200, seed=5)
    expected = noise.corrupt(others, "learnt", level=1, pairs=pairs)
    for of_pairs, of_texts in product((str.lower, str.title, str.upper), repeat=2):
        recased = [tuple(map(of_pairs, pair)) for pair in pairs]
        noised = noise.corrupt(map(of_texts, others), "learnt", level=1, pairs=recased)
        assert noised == list(map(of_texts, expected)) != list(map(of_texts, others))


FEW_WORDS = [
    " ".join(random.Random(n).choices(["cab", "bad", "ace", "deck"], k=5)) for n in range(99)
]


@pytest.mark.parametrize(
    ("before", "after"), [(str.lower, str.upper), (str.lower, str.title), (str.title, str.lower)]
)
def test_a_channel_that_changes_case_does_just_that_to_words_that_the_pairs_lack(before, after):
    pairs, others = [(before(x), after(x)) for x in FEW_WORDS], [*map(before, texts(CYRILLIC))]
    assert noise.corrupt(others, "learnt", level=1, pairs=pairs) == [*map(after, others)]
    halved = noise.corrupt(others, "learnt", level=0.5, pairs=pairs)
    assert len({*halved} & {*others}) == pytest.approx(500, abs=50)


def test_single_words_change_case_as_often_as_in_the_pairs():
    pairs = pairs_of(texts(), "the", "THE", 0.5)
    words = " ".join(noise.corrupt(texts(seed=5), "learnt", level=1, pairs=pairs)).split()
    assert sum(map(str.isupper, words)) / len(words) == pytest.approx(0.1, abs=0.02)


def test_a_channel_that_always_changes_some_letters_does_not_garble_new_words():
    leet = str.maketrans("ace", "4(3")
    pairs, others = (
        [(x, x.translate(leet)) for x in FEW_WORDS + texts("abcdefghijklmnop", 50)],
        texts("abcde", seed=5),
    )
    noised = noise.corrupt(others, "learnt", level=1, pairs=pairs)
    assert [x.translate(leet) for x in noised] == [x.translate(leet) for x in others]
    assert count("4", noised) > 0.8 * count("a", others)


def test_neighbours_fail_together_only_if_they_did_in_the_pairs():
    def side_by_side(channel):
        pairs = [(text, " ".join(channel(text.split()))) for text in texts()]
        return count("? ?", noise.corrupt(texts(seed=5), "learnt", level=1, pairs=pairs))

    def in_twos(words):
        first = rng.randrange(9)
        return [*words[:first], "?", "?", *words[first + 2 :]]

    def singly(words):
        return ["?" if rng.random() < 0.2 else word for word in words]

    rng = random.Random(0)
    assert side_by_side(in_twos) > 1.5 * side_by_side(singly)


def test_alignment_finds_a_merge_of_many_words_a_split_and_a_lost_word():
    found = align("he made her presents on the last day", "hemadeher pres ents on last day")
    assert [pair for pair in found.words if pair[0] != pair[1]] == [
        ("presents", "pres ents"),
        ("the", ""),
    ]
    assert [both for both, _, new in found.gaps if not new] == ["he made", "made her"]


def test_pairs_that_do_not_belong_together_are_counted_and_left_out():
    pairs = pairs_of(texts(), "the", "thy", 0.3)
    shifted = list(zip(texts(seed=5, count=100), texts(seed=6, count=100), strict=True))
    channel = Learnt([*pairs, *shifted, (None, "blank")]).channel
    assert 90 < channel.left_out <= 101 and channel.pairs == 1101 - channel.left_out
    assert channel.commonest[0] == ("the", "thy", count("thy", (noisy for _, noisy in pairs)))


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        (pairs_of(texts(count=29), "a", "o", 1), "29 usable pairs are too few"),
        (list(zip(texts(count=99), texts(count=99, seed=1), strict=True)), "same order"),
        ([(text, text) for text in texts(count=40)], "no noise"),
        ([(x * (n >= 30), x) for n, x in enumerate(texts(count=100))], "in 30 of 100 pairs, text"),
        ([(x, x * (n >= 60)) for n, x in enumerate(texts(count=100))], "noisy_text is blank"),
        ([(text, "?") for text in texts(count=40)], "no word"),
        (pd.DataFrame({"text": ["a"], "typed": ["b"]}), "noisy_text"),
        (None, "needs pairs"),
    ],
)
def test_pairs_that_teach_nothing_are_refused(pairs, message):
    with pytest.raises(ValueError, match=message):
        noise.corrupt(["a"], "learnt", level=1, pairs=pairs)


def test_the_key_has_the_pairs_content_but_not_their_order_and_survives_pickling():
    def key(pairs):
        return definition(pickle.loads(pickle.dumps(Learnt(pairs).steps(1)))[0].operation)

    pairs = pairs_of(texts(count=40), "a", "o", 0.5)
    assert key(pairs) == key(pairs[::-1]) != key([*pairs[1:], (pairs[0][0], pairs[0][0] + "!")])
