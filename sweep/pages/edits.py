"""A noised example with its edits marked, for the page and the terminal."""

import re
from difflib import SequenceMatcher
from itertools import groupby
from operator import itemgetter
from typing import Literal, NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from sweep.wording import printable

_SHOWN = 500  # characters
_LONGEST_WORD = 20
_SURE = 5  # so many characters in a row hardly match by chance
_MOST_LETTER_PAIRS = 10**9  # comparing letter by letter needs a bit of memory for each pair


class Piece(NamedTuple):
    """A stretch of text that the noise kept, removed or added."""

    change: Literal["kept", "removed", "added"]
    text: str


def pieces(before: str, after: str, cut_at: int | None = None) -> list[Piece]:
    """Compare two texts. The pieces are printable, fit on one line, and are an excerpt if long.

    A text of `cut_at` characters was cut there, so what only the other one ends with is no edit.
    """
    found = _compared(before, after)
    unknown = {"added": len(before) == cut_at, "removed": len(after) == cut_at}
    sure = [n for n, (change, text) in enumerate(found) if change == "kept" and len(text) >= _SURE]
    if sure and any(unknown.get(piece.change) for piece in found[sure[-1] :]):
        found = [*found[: sure[-1] + 1], Piece("kept", " …")]
    return [Piece(change, printable(text)) for change, text in _excerpt(found)]


def _compared(old: str, new: str) -> list[Piece]:
    """Give the simpler of two accounts of the change: letter by letter, or word by word.

    After typos, the few words that are left whole would be paired with the wrong ones. After words
    are dropped or added, single letters would be paired with those of unrelated words.
    """
    olds, news = (re.findall(r"\s*\S+|\s+", text) for text in (old, new))
    words = SequenceMatcher(None, olds, news, autojunk=False)
    # What one more mark weighs, in marked characters. Many small marks are likely only where few
    # words are left whole. With none left, even the spaces between garbled words are kept.
    cost = 0.9 + 3.1 * words.ratio()
    by_words: list[Piece] = []
    for tag, start, stop, first, last in words.get_opcodes():
        gone, come = "".join(olds[start:stop]), "".join(news[first:last])
        whole = [Piece("removed", gone), Piece("added", come)]
        by_words += [Piece("kept", gone)] if tag == "equal" else _simpler(whole, gone, come, cost)
    return _simpler(by_words, old, new, cost)


def _simpler(account: list[Piece], old: str, new: str, cost: float) -> list[Piece]:
    """Give this account of a change, or that letter by letter if it needs less marking."""
    accounts = [account]
    if len(old) * len(new) <= _MOST_LETTER_PAIRS:
        accounts.append(by_letters := [])
        for tag, start, stop, first, last in Indel.opcodes(old, new).as_list():
            by_letters.append(Piece("kept" if tag == "equal" else "removed", old[start:stop]))
            by_letters.append(Piece("added", "" if tag == "equal" else new[first:last]))
    return min(
        map(_joined, accounts),
        key=lambda each: sum(len(text) + cost for change, text in each if change != "kept"),
    )


def _joined(found: list[Piece]) -> list[Piece]:
    """Join neighbours of one kind. Between two kept pieces, what was removed comes first."""
    stretches = groupby(filter(itemgetter(1), found), key=lambda piece: piece.change == "kept")
    ordered = (x for _, own in stretches for x in sorted(own, key=itemgetter(0), reverse=True))
    return [
        Piece(x, "".join(text for _, text in own)) for x, own in groupby(ordered, itemgetter(0))
    ]


def _excerpt(found: list[Piece]) -> list[Piece]:
    """Cut a long text to the stretch in which the same share is marked as in all of it."""
    whole, sizes = "".join(piece.text for piece in found), [len(piece.text) for piece in found]
    if len(whole) <= _SHOWN:
        return found
    is_marked = np.repeat([piece.change != "kept" for piece in found], sizes)
    marked = np.convolve(is_marked, np.ones(_SHOWN), "valid")  # for each start
    errors = np.where(marked > 0, abs(marked - _SHOWN * is_marked.mean()), np.inf)
    best = np.flatnonzero(errors == errors.min())
    start = best[len(best) // 2] if is_marked.any() else 0  # the middle one centres a lone edit
    stop = start + _SHOWN
    # Widen it to whole words, where the script has spaces.
    if (
        space := whole.rfind(" ", max(start - _LONGEST_WORD, 0), start)
    ) >= 0 or start < _LONGEST_WORD:
        start = space + 1
    stop = max(stop, whole.find(" ", stop, stop + _LONGEST_WORD))
    shown = [
        Piece(change, text[max(start - offset, 0) : max(stop - offset, 0)])
        for (change, text), offset in zip(found, np.cumsum([0, *sizes]), strict=False)
    ]
    ends = Piece("kept", "… " * bool(start)), Piece("kept", " …" * bool(stop < len(whole)))
    return _joined([ends[0], *shown, ends[1]])
