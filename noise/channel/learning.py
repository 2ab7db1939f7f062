"""From pairs of right and noisy text to a channel."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from noise.channel.alignment import Alignment, align
from noise.channel.back_off import back_off_rows, rarity
from noise.channel.pairs import Pair, usable
from noise.channel.table import BACK_OFF, GAP, REPLACE, WORD, WORD_PAIR, Edit, EditTable, Rows

_COMMONEST = 15


@dataclass(frozen=True, eq=False)
class Channel:
    digest: str  # of the pairs, in any order
    table: EditTable
    burst: float  # the probability that a word has the luck of the word before it
    pairs: int  # that it was learnt from
    left_out: int  # pairs that do not belong together
    words_changed: float  # the share of the words of those pairs
    commonest: tuple[tuple[str, str, int], ...]  # edits: from, to, and how often


@lru_cache(maxsize=4)
def learn_channel(pairs: tuple[Pair, ...]) -> Channel:
    """Raises `ValueError` if the pairs are too few, do not belong together, or show no noise."""
    kept = usable(pairs)
    words = defaultdict[str, Counter[str]](Counter)
    gaps = defaultdict[tuple[str, str], Counter[str]](Counter)
    alignments = [align(*pair) for pair in kept]
    for alignment in alignments:
        for word, result in alignment.words:
            words[word][result] += 1
        for both, gap, result in alignment.gaps:
            gaps[both, gap][result] += 1

    edits = Counter({(w, r): n for w in words for r, n in words[w].items() if r != w})
    words_changed = edits.total() / sum(results.total() for results in words.values())
    for (both, gap), results in gaps.items():
        merged = {both.replace(gap, r, 1): n for r, n in results.items() if gap and r != gap}
        edits.update({(both, result): count for result, count in merged.items()})
    if not edits and all(set(results) == {gap} for (_, gap), results in gaps.items()):
        raise ValueError(
            "noisy_text is the same as text in every pair, so there is no noise to learn"
        )
    rows = {(WORD, word.encode()): _row(word, results) for word, results in words.items()}
    return Channel(
        digest=hashlib.sha256(json.dumps(kept).encode()).hexdigest()[:24],
        table=EditTable.of({**rows, **_gap_rows(gaps), **back_off_rows(words)}),
        burst=_burst(alignments, words),
        pairs=len(kept),
        left_out=len(pairs) - len(kept),
        words_changed=words_changed,
        commonest=tuple((*edit, count) for edit, count in edits.most_common(_COMMONEST)),
    )


def _row(old: str, results: Counter[str]) -> dict[Edit, float]:
    """A word goes wrong as it did in the pairs. One that is rare there may back off instead."""
    seen = results.total()
    unsure = 1 / (seen**2 + 1)
    row = {Edit(REPLACE, new): (1 - unsure) * n / seen for new, n in results.items() if new != old}
    return row | {Edit(BACK_OFF): unsure}


def _burst(alignments: list[Alignment], words: Mapping[str, Counter[str]]) -> float:
    """Say how much more often neighbours are both wrong than their own error rates explain.

    It is 0 if they go wrong independently, and 1 if they go wrong together as often as they can.
    A word's rate leaves out the occurrence at hand, and leans towards that of words seen once.
    """
    once = [word not in results for word, results in words.items() if results.total() == 1]
    usual = sum(once) / (len(once) or 1)
    seen = {word: results.total() for word, results in words.items()}
    together = apart = most = 0.0
    for alignment in alignments:
        fates = [
            (new != old, (seen[old] - words[old][old] - (new != old) + usual) / seen[old])
            for old, new in alignment.words
        ]
        for (is_wrong, rate), (next_is_wrong, next_rate) in pairwise(fates):
            together += is_wrong and next_is_wrong
            apart, most = apart + rate * next_rate, most + min(rate, next_rate)
    return min(max((together - apart) / (most - apart), 0), 1) if most > apart else 0.0


def _gap_rows(gaps: Mapping[tuple[str, str], Counter[str]]) -> Rows:
    """Two words merge as often as they did in the pairs, and new ones as rare neighbours did."""
    rows, pooled = {}, defaultdict[str, dict[str, float]](lambda: defaultdict(float))
    for (both, gap), results in gaps.items():
        seen = results.total()
        if seen > 1:
            edits = {Edit(REPLACE, new): n / seen for new, n in results.items() if new != gap}
            rows[WORD_PAIR, both.encode()] = edits
        for new, count in results.items():
            pooled[gap][new] += count * rarity(seen)
    for gap, weights in pooled.items():
        total = sum(weights.values())
        edits = {
            Edit(REPLACE, new): weight / total for new, weight in weights.items() if new != gap
        }
        rows[GAP, gap.encode()] = edits
    return rows
