"""From pairs of right and noisy text to a channel."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from rapidfuzz.distance import Levenshtein

from noise.channel.alignment import align
from noise.channel.back_off import back_off_rows, habits_in, rarity
from noise.channel.letter_case import Recasing, folded, recasing_in
from noise.channel.pairs import Pair, usable
from noise.channel.runs import Runs, sharing_in, split_garbled
from noise.channel.table import (
    BACK_OFF,
    GAP,
    GARBLED,
    REPLACE,
    WORD,
    WORD_PAIR,
    Edit,
    EditTable,
    Rows,
)

_COMMONEST = 15


@dataclass(frozen=True, eq=False)
class Channel:
    digest: str  # of the pairs, in any order
    table: EditTable
    runs: Runs
    recasing: Recasing
    pairs: int  # that it was learnt from
    blank: int  # those of them whose noisy text is blank
    left_out: int  # pairs that do not belong together
    words_changed: float  # the share of the words of those pairs
    commonest: tuple[tuple[str, str, int], ...]  # edits: from, to, and how often


@lru_cache(maxsize=4)
def learn_channel(pairs: tuple[Pair, ...]) -> Channel:
    """Raises `ValueError` if the pairs are too few, do not belong together, or show no noise."""
    kept = usable(pairs)
    lost = sorted(right for right, noisy in pairs if right.strip() and not noisy.strip())
    alignments = [align(*pair) for pair in sorted((folded(a), folded(b)) for a, b in kept)]
    every = [alignment.words for alignment in alignments]
    habits, recasing = habits_in(chain.from_iterable(every)), recasing_in(kept)
    texts, garbled, garbled_row = split_garbled(every, habits)
    words = defaultdict[str, Counter[str]](Counter)
    for word, result in chain.from_iterable(texts):
        words[word][result] += 1
    gaps = defaultdict[tuple[str, str], Counter[str]](Counter)
    for both, gap, result in chain.from_iterable(alignment.gaps for alignment in alignments):
        gaps[both, gap][result] += 1

    edits = Counter((old, new) for old, new in chain.from_iterable(every) if new != old)
    share_lost = len(lost) / (len(kept) + len(lost))
    words_changed = share_lost + (1 - share_lost) * edits.total() / sum(map(len, every))
    for (both, gap), results in gaps.items():
        for result in filter(gap.__ne__, results):
            # Without white space, as in Chinese, a letter is a word.
            merged = both.replace(gap, result, 1) if gap else f"{both[0]}{result}{both[1:]}"
            edits[both, merged] += results[result]
    left_out = len(pairs) - len(kept) - len(lost)
    if not words:
        raise ValueError("no word of text can be recognised in noisy_text, in any usable pair")
    has_noise = edits or lost or any(recasing)
    if not has_noise and left_out:
        raise ValueError(
            f"in {left_out:,} of {len(pairs):,} pairs, text is blank or the two have little in "
            "common, which learnt cannot imitate. The other pairs show no noise"
        )
    if not has_noise:
        raise ValueError("noisy_text is the same as text in every pair, so there is no noise")
    rows = {(WORD, word.encode()): _row(word, results) for word, results in words.items()}
    rows[GARBLED, b""] = garbled_row
    return Channel(
        digest=hashlib.sha256(json.dumps([sorted(kept), lost]).encode()).hexdigest()[:24],
        table=EditTable.of({**rows, **_gap_rows(gaps), **back_off_rows(words, habits)}),
        runs=Runs(share_lost, garbled, sharing_in(texts, words)),
        recasing=recasing,
        pairs=len(kept) + len(lost),
        blank=len(lost),
        left_out=left_out,
        words_changed=words_changed,
        commonest=tuple((*edit, count) for edit, count in edits.most_common(_COMMONEST)),
    )


def _row(old: str, results: Counter[str]) -> dict[Edit, float]:
    """A word goes wrong as it did in the pairs. One that is rare there may back off instead."""
    seen = results.total()
    unsure = 1 / (seen**2 + 1)
    row = {
        Edit(REPLACE, new, Levenshtein.distance(old, new)): (1 - unsure) * count / seen
        for new, count in results.items()
        if new != old
    }
    return row | {Edit(BACK_OFF): unsure}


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
