"""How errors cluster. Words that share their draws fail together, and each keeps its own rate."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from noise.channel.alignment import Alignment

Fate = tuple[bool, float]  # whether a word went wrong, and how likely that was

_FAR = 5  # words apart, which a run seldom spans


class Runs(NamedTuple):
    whole_text: float  # the probability that all words of a text share their draws
    neighbour: float  # in other texts, the probability that a word has those of the word before


def runs_in(alignments: list[Alignment], words: Mapping[str, Counter[str]]) -> Runs:
    """A word's rate leaves out the occurrence at hand, and leans towards that of rare words."""
    seen = {word: results.total() for word, results in words.items()}
    once = [word not in words[word] for word in words if seen[word] == 1]
    usual = sum(once) / (len(once) or 1)
    texts = [
        [
            (new != old, (seen[old] - words[old][old] - (new != old) + usual) / seen[old])
            for old, new in alignment.words
        ]
        for alignment in alignments
    ]
    near, far = _dependence(texts, 1), _dependence(texts, _FAR)
    return Runs(far, (near - far) / (1 - far) if near > far else 0.0)


def _dependence(texts: list[list[Fate]], distance: int) -> float:
    """Give 0 if words so far apart fail independently, and 1 if together whenever they can."""
    together = by_chance = most = 0.0
    for fates in texts:
        for (first, rate), (second, other) in zip(fates, fates[distance:], strict=False):
            together += first and second
            by_chance, most = by_chance + rate * other, most + min(rate, other)
    if most <= by_chance:
        return 0.0
    return min(max((together - by_chance) / (most - by_chance), 0.0), 1.0)
