"""Irrelevant text, such as a signature, is put between the words of a document."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from noise.buffers import (
    Buffers,
    Bytes,
    Offsets,
    append,
    buffers_of,
    count_characters,
    frozen,
    with_room,
)
from noise.context import Context, Filler
from noise.draws import Draws, draw, share_of, uniform
from noise.kernels import njit
from noise.operation import ORIGINAL_TEXT, Noised, Operation, Rate, resized
from noise.words import UNSPACED_LETTER, count_words, find_words, room_for_words

_SPACE = ord(" ")
_MOST_RUNS = 1000


@dataclass(frozen=True)
class Irrelevant(Operation):
    """Each document, with probability p, gains p times its original word count of filler.

    A text in a script without spaces counts as many words as filler of its length has.
    """

    runs: int = 3  # the filler goes in as this many passages, each between two words

    kind = "irrelevant"
    version = 1
    changes = "text"
    uses_filler = uses_letters = True

    def __post_init__(self) -> None:
        if not 1 <= self.runs <= _MOST_RUNS:
            raise ValueError(f"runs must be from 1 to {_MOST_RUNS}")

    def asked_rates(self, level: float) -> dict[str, float]:
        return {"padded": level, "words_added": level**2}

    def letters_written(self, found: str | None) -> str | None:
        return "".join(re.findall(UNSPACED_LETTER, found or "")) or None

    def apply(self, table: pa.Table, level: float, draws: Draws, context: Context) -> Noised:
        words = count_words(buffers_of(before := table[ORIGINAL_TEXT].fill_null("")))
        filler = Filler(
            frozen(context.filler.data, np.uint8), frozen(context.filler.starts, np.int64)
        )
        if self.letters_written(context.letters):
            a_word = count_characters(Buffers(*filler)) / (len(filler.starts) - 1)
            by_length = np.rint(pc.utf8_length(before).to_numpy() / a_word).astype(np.int64)
            is_unspaced = pc.match_substring_regex(before, UNSPACED_LETTER).to_numpy()
            words = np.where(is_unspaced, by_length.clip(1), words)
        ids = frozen(table["id"], np.int64)
        texts, added = _pad(
            buffers_of(table["text"]), ids, words, filler, self.runs, draws.key, level
        )
        rates = {
            "padded": Rate(int(np.count_nonzero(added)), len(table)),
            "words_added": Rate(int(added.sum()), int(words.sum())),
        }
        return resized(table, texts, rates)


@njit(cache=True, nogil=True)
def _pad(
    texts: Buffers,
    ids: Offsets,
    original_words: Offsets,
    filler: Filler,
    most_runs: int,
    key: np.uint64,
    level: float,
) -> tuple[Buffers, Offsets]:
    out = np.empty(2 * (texts.offsets[-1] - texts.offsets[0]), np.uint8)
    offsets, added = np.zeros(len(ids) + 1, np.int64), np.zeros(len(ids), np.int64)
    spans = room_for_words(texts)
    size = 0
    for row in range(len(ids)):
        at, stop = texts.offsets[row], texts.offsets[row + 1]
        state = draw(key, ids[row])
        if uniform(state, 0) < level:
            added[row] = share_of(original_words[row], level, uniform(state, 1))
        runs = min(most_runs, added[row])
        words = find_words(texts.data, at, stop, spans) if runs else 0
        places, order = np.empty(runs, np.int64), np.empty(runs, np.int64)
        for run in range(runs):
            word = int(uniform(state, 2 + 2 * run) * (words + 1))
            places[run] = spans[word, 0] if word < words else stop
            rank = run  # An insertion sort, since `argsort` takes three seconds to compile.
            while rank and places[order[rank - 1]] > places[run]:
                order[rank], rank = order[rank - 1], rank - 1
            order[rank] = run
        for run in order:
            out = with_room(out, size + places[run] - at + 1)
            size = append(out, size, texts.data, at, places[run])
            at = places[run]
            if size > offsets[row] and out[size - 1] != _SPACE:
                out[size] = _SPACE
                size += 1
            first = int(uniform(state, 3 + 2 * run) * (len(filler.starts) - 1))
            out, size = _append_filler(out, size, filler, first, (added[row] + run) // runs)
            if at < stop:
                out[size] = _SPACE
                size += 1
        out = with_room(out, size + stop - at)
        size = append(out, size, texts.data, at, stop)
        offsets[row + 1] = size
    return Buffers(out[:size], offsets), added


@njit(cache=True)
def _append_filler(
    out: Bytes, size: int, filler: Filler, first: int, words: int
) -> tuple[Bytes, int]:
    """Append words from number `first` on, going round at the end. Leaves room for a space."""
    while words:
        last = min(first + words, len(filler.starts) - 1)
        out = with_room(out, size + filler.starts[last] - filler.starts[first] + 1)
        size = append(out, size, filler.data, filler.starts[first], filler.starts[last])
        words, first = words - (last - first), 0
    return out, size - int(out[size - 1] == _SPACE)
