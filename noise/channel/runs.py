"""How errors cluster. That decides an accuracy, since a text seldom hangs on one word alone."""

from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from noise.channel.back_off import Habits, is_beyond_recognition
from noise.channel.table import REPLACE, Edit

Results = list[tuple[str, str]]  # each word of a text, and what it became

_FEWEST_WORDS = 3
_GARBLED = 0.6  # the share of a text's words that are beyond recognition


class Runs(NamedTuple):
    lost: float  # the probability that a text comes out blank
    garbled: float  # the probability that a text fails as a whole
    sharing: float  # that a word has the draws of the word before, and so fails along with it


def split_garbled(
    texts: list[Results], habits: Habits
) -> tuple[list[Results], float, dict[Edit, float]]:
    """Set apart what happens in texts that failed as a whole, whichever their words were.

    Gives the results that remain, the share of such texts, and the edits of any word in one.
    """
    remaining, edits, garbled, words = [], Counter[str](), 0, 0
    for results in texts:
        lost = [new for old, new in results if is_beyond_recognition(old, new, habits)]
        if len(lost) >= max(_GARBLED * len(results), _FEWEST_WORDS):
            edits.update(lost)
            garbled, words = garbled + 1, words + len(results)
            results = [each for each in results if not is_beyond_recognition(*each, habits)]
        remaining.append(results)
    row = {Edit(REPLACE, new): count / words for new, count in edits.items()}
    return remaining, garbled / len(texts), row


def sharing_in(texts: list[Results], words: Mapping[str, Counter[str]]) -> float:
    """Give 0 if neighbours fail independently, and 1 if they fail together whenever they can.

    A word's error rate leaves out the occurrence at hand, and leans towards that of rare words.
    """
    seen = {word: results.total() for word, results in words.items()}
    once = [word not in words[word] for word in words if seen[word] == 1]
    usual = sum(once) / (len(once) or 1)
    together = by_chance = most = 0.0
    for results in texts:
        fates = [
            (new != old, (seen[old] - words[old][old] - (new != old) + usual) / seen[old])
            for old, new in results
        ]
        for (is_wrong, rate), (next_is_wrong, next_rate) in pairwise(fates):
            together += is_wrong and next_is_wrong
            by_chance, most = by_chance + rate * next_rate, most + min(rate, next_rate)
    if most <= by_chance:
        return 0.0
    return min(max((together - by_chance) / (most - by_chance), 0.0), 1.0)
