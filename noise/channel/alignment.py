"""What became of each word of a right text, and of each character of a word."""

from collections.abc import Iterator
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from noise.buffers import frozen
from noise.words import find_words

Span = tuple[int, int]  # of bytes

_MOST_PAIRINGS = 400  # in one stretch of changed words. A longer one is paired off in order
_MOST_MERGED = 8  # words that may become one


class Alignment(NamedTuple):
    """What each word became, and what became of the white space between words that both survive."""

    words: list[tuple[str, str]]  # a word that is lost becomes ""
    gaps: list[tuple[str, str, str]]  # the two words with their gap, that gap, and the new one


class _Words:
    def __init__(self, text: str) -> None:
        self.data = text.encode()
        room = np.empty((len(self.data) // 2 + 2, 2), np.int64)
        data = frozen(np.frombuffer(self.data, np.uint8), np.uint8)
        self.spans: list[list[int]] = room[: find_words(data, 0, len(data), room)].tolist()
        self.words = [self.between(*span) for span in self.spans]

    def between(self, start: int, stop: int) -> str:
        return self.data[start:stop].decode()


def align(right: str, noisy: str) -> Alignment:
    old, new = _Words(right), _Words(noisy)
    images: list[Span | None] = []  # where in the noisy text each right word is
    for olds, news, are_equal in _stretches(old.words, new.words):
        if are_equal or len(olds) * len(news) > _MOST_PAIRINGS:
            images += [(new.spans[n][0], new.spans[n][1]) for n in news[: len(olds)]]
            images += [None] * (len(olds) - len(news))
        else:
            images += _paired([old.words[n] for n in olds], new, news)
    _attach_inserted_words(images, new)
    words = [
        (word, new.between(*image) if image else "")
        for word, image in zip(old.words, images, strict=True)
    ]
    gaps = [
        (old.between(a[0], b[1]), old.between(a[1], b[0]), new.between(first[1], second[0]))
        for (a, b), (first, second) in zip(pairwise(old.spans), pairwise(images), strict=True)
        if first and second
    ]
    return Alignment(words, gaps)


def align_characters(word: str, noisy: str) -> list[str]:
    """Give what each character became. An inserted character joins the one before it."""
    results = [""] * len(word)
    for tag, start, stop, first, last in Levenshtein.opcodes(word, noisy).as_list():
        if tag == "insert":
            results[max(start - 1, 0)] += noisy[first:last]
        elif tag != "delete":
            for place, character in zip(range(start, stop), noisy[first:last], strict=True):
                results[place] += character
    return results


def _stretches(old: list[str], new: list[str]) -> Iterator[tuple[range, range, bool]]:
    """Cut both texts into stretches of equal words and stretches of changed ones."""
    start = first = 0
    for a, b, size in Levenshtein.editops(old, new).as_matching_blocks():
        yield range(start, a), range(first, b), False
        yield range(a, a + size), range(b, b + size), True
        start, first = a + size, b + size


def _paired(words: list[str], new: _Words, news: range) -> tuple[Span | None, ...]:
    """Pair off changed words with the fewest character edits, allowing for splits and merges."""

    @cache
    def best(i: int, j: int) -> tuple[int, tuple[Span | None, ...]]:
        if i == len(words):
            return sum(len(new.words[n]) + 1 for n in range(j, news.stop)), ()
        # Each way has its cost, the images that it gives, and the noisy words that it uses.
        ways: list[tuple[int, tuple[Span | None, ...], int]] = []
        for used in range(1, min(3, news.stop - j) + 1):
            span = (new.spans[j][0], new.spans[j + used - 1][1])
            ways.append((Levenshtein.distance(words[i], new.between(*span)), (span,), used))
        ways.append((len(words[i]) + 1, (None,), 0))
        if j < news.stop:
            ways.append((len(new.words[j]) + 1, (), 1))
            for stop in range(i + 2, min(i + _MOST_MERGED, len(words)) + 1):
                if merge := _merged(words[i:stop], new.words[j], new.spans[j][0]):
                    ways.append((*merge, 1))
        rests = ((cost, own, best(i + len(own), j + used)) for cost, own, used in ways)
        return min(((c + r[0], own + r[1]) for c, own, r in rests), key=lambda way: way[0])

    if not words or not news or len(words) + len(news) > 100:
        return (None,) * len(words)
    return best(0, news.start)[1]


def _merged(words: list[str], noisy: str, start: int) -> tuple[int, tuple[Span, ...]] | None:
    """Find these words in one that joins them, and give the cost and their images."""
    spaced, letters = " ".join(words), sum(map(len, words))
    most = len(words) - 1 + letters // 3  # each space, and a third of the other characters
    if (cost := Levenshtein.distance(spaced, noisy, score_cutoff=most)) > most:
        return None
    sizes = (len(each.encode()) for each in align_characters(spaced, noisy))
    places, images, at = list(accumulate(sizes, initial=start)), [], 0
    for word in words:
        images.append((places[at], places[at + len(word)]))
        at += len(word) + 1
    return (cost, tuple(images)) if all(first < last for first, last in images) else None


def _attach_inserted_words(images: list[Span | None], new: _Words) -> None:
    """Stretch each image over the inserted words after it, and the first over those before it."""
    kept = [(number, image) for number, image in enumerate(images) if image]
    stop_before = {start: stop for (_, stop), (start, _) in pairwise(new.spans)}
    for place, (number, (start, stop)) in enumerate(kept):
        is_last = place + 1 == len(kept)
        stop = new.spans[-1][1] if is_last else stop_before.get(kept[place + 1][1][0], stop)
        images[number] = (start if place else new.spans[0][0], stop)
