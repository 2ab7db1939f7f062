"""The likeliest word that was meant. SymSpell finds near words, and wordfreq says how common.

wordfreq's lists come from the web and hold common misspellings, so being listed proves nothing.
A word gives way to a near one that is enough commoner to pay for the edits. Frequencies and costs
are on the Zipf scale, where 1 is a factor of ten and 3 is once in a million words.
"""

import math
from functools import cache, lru_cache

import wordfreq
from symspellpy import SymSpell, Verbosity

_FAMILIAR = 2.5  # such a word may be a correction, and is itself mended only by a transposition
_COMMON = 3.5  # and such a word is never changed
_EDIT = 1.5
_OTHER_LETTER = 0.7  # for each that only one of the two has: a doubling or transposition has none
_OTHER_INITIAL = 1.0
_LONG_ENOUGH_FOR_TWO_EDITS = 6


@lru_cache(maxsize=2**20)
def likeliest_word(word: str, language: str) -> str:
    """Give the word that was most likely meant by `word`, which is in lower case."""
    frequencies = _frequencies(language)
    own = frequencies.get(word, 0)
    if own >= _COMMON:
        return word
    most_edits = 1 if own >= _FAMILIAR or len(word) < _LONG_ENOUGH_FOR_TWO_EDITS else 2
    candidates = [(own, word)]
    for near in _index(language).lookup(word, Verbosity.ALL, most_edits):
        if own < _FAMILIAR or sorted(near.term) == sorted(word):
            cost = _EDIT * near.distance + _OTHER_LETTER * len(set(word) ^ set(near.term))
            cost += _OTHER_INITIAL * (word[0] != near.term[0])
            candidates.append((frequencies[near.term] - cost, near.term))
    return max(candidates)[1]


@cache
def _frequencies(language: str) -> dict[str, float]:
    shares = wordfreq.get_frequency_dict(language, "large")
    return {word: 9 + math.log10(share) for word, share in shares.items()}


@cache
def _index(language: str) -> SymSpell:
    index = SymSpell(max_dictionary_edit_distance=2)
    for word, frequency in _frequencies(language).items():
        if frequency >= _FAMILIAR and word.isalpha():
            index.create_dictionary_entry(word, 1)
    return index
