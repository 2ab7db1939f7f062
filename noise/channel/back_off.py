"""What happens to a word that the pairs do not have, as learnt from their rarest words.

A word's risk is the sum of its characters' error rates. The word meets the fate of a rare word of
about the same risk: it is left alone, lost, replaced or joined by another word, or has some number
of its characters edited. So errors come in bursts as real ones do, and fall on the same characters.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from rapidfuzz.distance import Levenshtein

from noise.channel.alignment import align_characters
from noise.channel.table import (
    APPEND,
    CHARACTER,
    EDIT_CHARACTERS,
    PREPEND,
    REPLACE,
    RISK,
    Edit,
    Rows,
)
from noise.kernels import njit

Weights = dict[Edit | None, float]  # None stands for no edit
Habits = Mapping[int, str]  # for `str.translate`

RISK_GROUPS = 32
_USUALLY = 0.6
_FEWEST_TO_JUDGE = 3  # the weight that a character needs for rates of its own
_BEYOND_RECOGNITION = 0.5  # the share of characters that differ in a word that was replaced


@njit(cache=True, forceinline=True)
def risk_group(risk: float) -> int:
    """Each group's risk is 1.4 times that of the one below."""
    return min(int(2 * math.log2(1 + 1000 * risk)), RISK_GROUPS - 1)


def rarity(seen: int) -> float:
    """Words that were seen once are most like those never seen, as Good and Turing showed."""
    return 1 / seen**3


def habits_in(results: Iterable[tuple[str, str]]) -> Habits:
    """Find the characters that usually become the same other one, as é may become e."""
    of_character = defaultdict[str, Counter[str]](Counter)
    for word, result in set(results):
        if len(word) == len(result):
            for old, new in zip(word, result, strict=True):
                of_character[old][new] += 1
    likeliest = ((old, x.total(), *x.most_common(1)[0]) for old, x in of_character.items())
    return {ord(old): new for old, seen, new, n in likeliest if n > _USUALLY * (seen + 1)}


def is_beyond_recognition(word: str, result: str, habits: Habits) -> bool:
    return Levenshtein.normalized_distance(word.translate(habits), result) > _BEYOND_RECOGNITION


def back_off_rows(words: Mapping[str, Counter[str]], habits: Habits) -> Rows:
    fates, of_character = [], defaultdict[str, Weights](lambda: defaultdict(float))
    for word, results in words.items():
        for result, count in results.items():
            weight = count * rarity(results.total())
            fate, characters = _fate(word, result, habits)
            fates.append((word, fate, weight))
            for old, new in zip(word, characters, strict=True):
                of_character[old][_edit(old, new)] += weight

    # The empty name stands for any character that is too rare to have a row of its own.
    rows = {c: _shares(w) for c, w in of_character.items() if sum(w.values()) >= _FEWEST_TO_JUDGE}
    pooled: Weights = defaultdict(float)
    for weights in of_character.values():
        total = sum(weights.values())
        for edit, weight in weights.items():
            pooled[edit] += weight / max(total, _FEWEST_TO_JUDGE)
    rows[""] = _shares(pooled)

    rates = {character: sum(row.values()) for character, row in rows.items()}
    groups = defaultdict[int, Weights](lambda: defaultdict(float))
    for word, fate, weight in fates:
        groups[risk_group(sum(rates.get(each, rates[""]) for each in word))][fate] += weight
    return {(CHARACTER, character.encode()): row for character, row in rows.items()} | {
        (RISK, bytes([group])): _shares(groups[min(sorted(groups), key=lambda g: abs(g - group))])
        for group in range(RISK_GROUPS)
    }


def _fate(word: str, result: str, habits: Habits) -> tuple[Edit | None, list[str]]:
    """Give what happened to the word as a whole, and what each of its characters became."""
    if result == word:
        return None, list(word)
    if not result or result.startswith(f"{word} ") or result.endswith(f" {word}"):
        return _edit(word, result), list(word)
    characters = align_characters(word, result)
    if is_beyond_recognition(word, result, habits):
        return Edit(REPLACE, result), characters
    edited = sum(old != new for old, new in zip(word, characters, strict=True))
    return Edit(EDIT_CHARACTERS, characters=edited), characters


def _edit(old: str, new: str) -> Edit | None:
    if new == old:
        return None
    if new.startswith(old):
        return Edit(APPEND, new.removeprefix(old))
    return Edit(PREPEND, new.removesuffix(old)) if new.endswith(old) else Edit(REPLACE, new)


def _shares(weights: Weights) -> dict[Edit, float]:
    total = sum(weights.values())
    return {edit: weight / total for edit, weight in weights.items() if edit}
