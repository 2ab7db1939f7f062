"""Pairs of longer texts that differ only in typos, names or signatures, for `copies.py`.

MinHash proposes the pairs, but does not judge them: a share of common words cannot tell a "not"
from a typo, or boilerplate from a message. So we align each pair, and explain each difference.
Names and signatures are known by how they recur in the corpus, which needs no list and no capitals.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain, groupby, pairwise, product
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA, Indel

from sweep.store.fingerprints import (
    FEWEST_LETTERS,
    REFERENCE,
    Fingerprints,
    Texts,
    letters_in,
    tokenised,
)

Rows = NDArray[np.int64]
Pair = tuple[int, int]
Tokens = tuple[str, ...]

MOST_RATINGS = 11  # from 0 to 10
_AGREEMENT_IF_SHORT, _AGREEMENT_IF_LONG, _SHORT = 0.35, 0.8, 300  # of two sketches; letters
_MOST_CHANGED = 0.4  # letters, for each letter that two texts share
_LETTERS_A_TYPO = 3
_GLANCE = 14  # tokens
_LONGEST_NAME, _MOST_WORDS_OF_A_NAME = 24, 3  # letters; words
_FEWEST_NAMES = 6  # A place that takes fewer different words may hold a verdict.
_FEWEST_SIGNED, _LONGEST_SIGNATURE = 5, 100  # messages; tokens
_MOST_NAMES_IN_A_SIGNATURE = 3
_DECIDING_LEAD, _LEAD_BY_CHANCE = (
    0.4,
    1.6,
)  # a share of the texts; that over the root of their number
_NEGATIONS = frozenset("不没沒无無非未别別勿莫안못")  # of one character, so no typo
_STOPS = frozenset("\n.!?。！？।؟-–—")
_PUNCTUATION = _STOPS | frozenset(",;:'\"’‘“”«»…，、；：،")
_DIGIT = re.compile(r"\d")


class _Difference(NamedTuple):
    """Words that stand in one text where the other has other words."""

    kind: Literal["typo", "name", "signature"]  # what it may be, as far as the two texts show
    between: tuple[Tokens, Tokens]
    sides: tuple[Tokens, Tokens]


Differences = dict[Pair, list[_Difference]]


def near_pairs(
    prints: Fingerprints, texts_at: Callable[[Rows], Texts], classes: Rows
) -> tuple[list[Pair], list[Pair]]:
    """Give the pairs of rows that differ in typos alone, and all pairs of near copies."""
    candidates = _candidates(prints, classes)
    if not len(rows := np.unique(candidates)):
        return [], []
    texts = dict(zip(rows.tolist(), tokenised(texts_at(rows)), strict=True))
    close = [(a, b) for a, b in candidates.tolist() if _start_alike(texts[a], texts[b])]
    texts = {row: texts[row] for row in chain(*close)}
    rows, signatures = np.array([*texts], int), _signatures(texts)

    def compared(pairs: Iterable[Pair]) -> Differences:
        every = {(a, b) if texts[a] < texts[b] else (b, a) for a, b in pairs}
        found = {
            (a, b): _compared(texts[a], signatures[a], texts[b], signatures[b]) for a, b in every
        }
        return {pair: each for pair, each in found.items() if each is not None}

    # Amid much boilerplate all sketches agree, but copies are still neighbours once sorted.
    by_start, by_end = (sorted(texts, key=lambda row: texts[row][::step]) for step in (1, -1))
    found = compared(chain(close, pairwise(by_start), pairwise(by_end)))
    harmless = _harmless(found, texts, classes)
    pairs = [pair for pair, differences in found.items() if harmless.issuperset(differences)]

    # Any two fillings of a template are alike. In a chain, only neighbours are.
    groups = joined(np.arange(len(prints)), pairs)
    shuffled = rows[np.lexsort((prints["template"][rows], groups[rows]))].tolist()
    far = [(a, b) for a, b in pairwise(shuffled) if groups[a] == groups[b]]
    tried, alike = (Counter(groups[a] for a, _ in each) for each in (far, compared(far)))
    pairs = [(a, b) for a, b in pairs if 2 * alike[groups[a]] >= tried[groups[a]]]
    return [x for x in pairs if all(each.kind == "typo" for each in found[x])], pairs


def joined(groups: Rows, pairs: list[Pair]) -> Rows:
    """Give each row's group, once the groups of each pair of rows have become one."""
    if not pairs:
        return groups
    from scipy.sparse import coo_array, csgraph

    links = coo_array((np.ones(len(pairs)), tuple(groups[np.array(pairs).T])), (len(groups),) * 2)
    return np.asarray(csgraph.connected_components(links, directed=False)[1][groups])


def _candidates(prints: Fingerprints, classes: Rows) -> Rows:
    """Pair the rows whose sketches agree, and the shorter ones that open alike.

    Rows are sorted by each band of their sketches, and only neighbours are paired. So the pairs
    are few even if all rows are alike. A library's index gives every pair in a bucket.
    """
    rows = np.flatnonzero(prints["opening"])
    rows = rows[classes[rows].argsort()]  # so that their order does not choose among equal texts
    rows = rows[np.unique((prints["template"] + prints["lines"])[rows], return_index=True)[1]]
    sketches, pairs = prints["sketch"][rows], []
    # Only a shorter text is much changed by another signature.
    shorter = np.minimum(1, _SHORT / prints["letters"][rows])
    least = np.interp(shorter, (0, 1), (_AGREEMENT_IF_LONG, _AGREEMENT_IF_SHORT))
    bands = [(band, least) for band in sketches.view(np.uint64).T]
    for keys, needed in (*bands, (prints["opening"][rows], least * (shorter < 1))):
        a, b = (found := _neighbours(keys)).T
        pairs.append(
            found[(sketches[a] == sketches[b]).mean(1) >= np.minimum(needed[a], needed[b])]
        )
    return rows[np.unique(np.sort(np.concatenate(pairs)), axis=0)]


def _neighbours(keys: NDArray[np.uint64]) -> Rows:
    """A key's position takes the place of its last bits, since sorting is faster than argsort."""
    bits = max(24, len(keys).bit_length())
    ordered = np.sort(keys >> bits << bits | np.arange(len(keys), dtype=np.uint64))
    at = np.flatnonzero(np.diff(ordered >> bits) == 0)
    return (ordered[np.stack([at, at + 1], 1)] % 2**bits).astype(np.int64)


# What two texts show


def _start_alike(one: Tokens, other: Tokens) -> bool:
    """A glance tells most pairs apart."""
    size = min(len(one), len(other), _GLANCE)
    return Indel.distance(one[:size], other[:size]) <= size


def _compared(
    one: Tokens, ends: list[int], other: Tokens, other_ends: list[int]
) -> list[_Difference] | None:
    """Compare two texts, without their signatures if they have different ones."""
    if not _start_alike(one, other):
        return None
    whole = _differences(one, other)
    if whole is not None and all(each.kind == "typo" for each in whole):
        return whole
    for end, other_end in product([len(one), *ends], [len(other), *other_ends]):
        signatures = one[end:], other[other_end:]
        # Two endings that are much alike are no signatures, and what they differ in may matter.
        if abs(end - other_end) > 4 or Indel.normalized_similarity(*signatures) > 0.5:
            continue
        if (found := _differences(one[:end], other[:other_end])) is not None:
            return [*found, _Difference("signature", ((), ()), signatures)]
    return whole


def _differences(one: Tokens, other: Tokens) -> list[_Difference] | None:
    """Give None if the differences cannot all be typos and names, or leave too little in common.

    A name stands in the place of another. A word that only one text has may be "not".
    """
    if not Indel.normalized_similarity(one, other, score_cutoff=1 - _MOST_CHANGED):
        return None
    found, in_names, in_typos, at, other_at = [], 0, 0, 0, 0
    for start, other_start, size in Indel.editops(one, other).as_matching_blocks():
        if size == 1 and start > 0 and _is_letter(one[start]):
            continue  # it is within one difference, as when two letters change places
        a, b = _words(one[at:start]), _words(other[other_at:other_start])
        if a != b:
            is_typo = _is_typo("".join(a), "".join(b)) or (
                len(a) == len(b) and not any(map(_is_letter, a)) and all(map(_is_typo, a, b))
            )
            if is_typo:
                in_typos += _LETTERS_A_TYPO * len(a)
            elif _may_be_a_name(a) and _may_be_a_name(b):
                in_names += max(_letters(a), _letters(b))
            else:
                return None
            between = one[at - 1 : at], one[start : start + 1]
            found.append(_Difference("typo" if is_typo else "name", between, (a, b)))
        at, other_at = start + size, other_start + size
    shared = min(_letters(one), _letters(other)) - in_names
    return found if shared >= max(FEWEST_LETTERS, (in_names + in_typos) / _MOST_CHANGED) else None


def _letters(tokens: Tokens) -> int:
    return sum(map(letters_in, tokens))


@lru_cache(2**16)
def _is_letter(token: str) -> bool:
    """Whether this is a token of a script without spaces, and so no whole word."""
    return token[0] >= "\u0e00" and 0 < letters_in(token) == letters_in(token[0])


def _may_be_a_name(words: Tokens) -> bool:
    whole = sum(word.isalpha() and not _is_letter(word) for word in words)
    return bool(words) and whole <= _MOST_WORDS_OF_A_NAME and _letters(words) <= _LONGEST_NAME


def _words(tokens: Tokens) -> Tokens:
    return tuple(each for each in tokens if each not in _PUNCTUATION)


def _is_typo(a: str, b: str) -> bool:
    """Whether one letter or space is wrong, lost or out of place."""
    if _DIGIT.findall(a) != _DIGIT.findall(b):
        return REFERENCE in (a, b) and bool(a and b)  # one reference happens to be small
    sizes = letters_in(a), letters_in(b)
    is_slip = sizes != (0, 0) and (sizes != (1, 1) or _is_letter(a))  # no sign, and no initial
    is_slip &= _NEGATIONS.isdisjoint({*a} ^ {*b})
    return a == b or (is_slip and OSA.distance(a, b, score_cutoff=1) == 1)


# What the corpus shows


def _harmless(found: Differences, texts: dict[int, Tokens], classes: Rows) -> set[_Difference]:
    """Pick the differences that decide no label and, where they would have to be names, are names.

    A name is one of many, either at its place or among the words that it changes places with.
    It is also no ordinary word, which texts mostly have in common.
    """
    variety: dict[object, set[Tokens]] = defaultdict(set)
    partners: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for pair, differences in found.items():
        for _, between, sides in differences:
            for key in (between, *sides):
                variety[key].update(sides)
            for (row, partner), (own, others) in ((pair, sides), (pair[::-1], sides[::-1])):
                for word in {*own} - {*others}:
                    partners[word][row].append(partner)
    deciding = {word for word, rows in partners.items() if _decides(rows, classes)}
    holders = Counter(word for tokens in texts.values() for word in partners.keys() & tokens)
    # In a script without spaces, names are made of ordinary letters.
    unusual = {
        word
        for word, rows in partners.items()
        if 2 * len(rows) >= holders[word] or _is_letter(word)
    }

    def is_harmless(difference: _Difference) -> bool:
        kind, between, (a, b) = difference
        if kind != "name" or not deciding.isdisjoint(a + b):
            return deciding.isdisjoint(a + b)
        fewest = MOST_RATINGS + 1 if _DIGIT.search("".join(a + b)) else _FEWEST_NAMES
        is_varied = max(len(variety[between]), min(len(variety[a]), len(variety[b]))) >= fewest
        return is_varied and not (unusual.isdisjoint(a) or unusual.isdisjoint(b))

    return set(filter(is_harmless, {each for of_pair in found.values() for each in of_pair}))


def _decides(partners: dict[int, list[int]], classes: Rows) -> bool:
    """Whether the rows with a word tend to have one class, and their partners without it do not."""
    if (least := max(_DECIDING_LEAD, _LEAD_BY_CHANCE / len(partners) ** 0.5)) > 1:
        return False
    own, others = classes[[*partners]], classes[[*{x for each in partners.values() for x in each}]]
    usual = np.bincount(own + 1).argmax() - 1
    return bool(np.mean(own == usual) - np.mean(others == usual) >= least)


def _signatures(texts: dict[int, Tokens]) -> dict[int, list[int]]:
    """Give, for each text, the lines and sentences at which a signature may start, the last first.

    A signature is made of phrases that follow many different messages, and of a few names. If a
    "message" is followed by more different phrases than that, it is boilerplate, and they matter.
    """
    endings = {row: list(_last_phrases(tokens)) for row, tokens in texts.items()}
    joints = {(message, phrase) for each in endings.values() for _, message, phrase in each}
    phrases_after = Counter(message for message, _ in joints)
    messages_before = Counter(phrase for _, phrase in joints)

    def starts(row: int) -> Iterator[int]:
        names = 0
        for at, message, phrase in reversed(endings[row]):
            if messages_before[phrase] < _FEWEST_SIGNED:
                names += 1
                if names > _MOST_NAMES_IN_A_SIGNATURE or not _may_be_a_name(phrase):
                    return
            elif texts[row][at - 1] in _STOPS and messages_before[phrase] >= phrases_after[message]:
                yield at

    return {row: list(starts(row)) for row in texts}


def _last_phrases(tokens: Tokens) -> Iterator[tuple[int, int, Tokens]]:
    """Give where each phrase near the end starts, a hash of all before it, and the phrase."""
    at = max(0, len(tokens) - _LONGEST_SIGNATURE)
    before = hash(tokens[:at])
    for is_punctuation, run in groupby(tokens[at:], _PUNCTUATION.__contains__):
        phrase = tuple(run)
        if at and not is_punctuation:
            yield at, before, phrase
        elif "\n" in phrase[:-1] and "-" in phrase:  # a line of dashes
            yield at + phrase.index("\n") + 1, before, ("--",)
        at, before = at + len(phrase), before if is_punctuation else hash((before, phrase))
