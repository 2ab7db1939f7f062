"""What each class is about, learnt from a sample of the training rows."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from noise.buffers import Buffers, Offsets, buffers_of
from noise.draws import Draws
from noise.forms import composed
from noise.kernels import njit
from noise.words import find_words, room_for_words

_SAMPLE = 20_000  # rows. A share measured on them is within 0.7 points of the corpus's
_CHARACTERS = 2000  # of each text
_KEYWORDS = 4096
_BUCKETS = 2**20  # words are told apart by a hash alone


class Bags(NamedTuple):
    """The distinct words of text `n` are `words[bounds[n]:bounds[n + 1]]`."""

    words: NDArray[np.int32]
    bounds: Offsets


@dataclass(frozen=True)
class Content:
    """The typical words of each class, and the sample of rows that they were learnt from."""

    keywords: NDArray[np.int64]  # the hashes of the commonest words
    profiles: NDArray[np.float64]  # by keyword and class: how far the word speaks for the class
    ids: Offsets  # of the sampled rows
    classes: Offsets
    bags: Bags

    @classmethod
    def of(cls, tables: Iterable[pa.Table], classes: pa.Array) -> "Content":
        """Learn from tables of `id`, `text` and `label`, in any order and of any size."""
        sample = _sample(tables, classes)
        labels = pc.index_in(sample["label"], classes).to_numpy().astype(np.int64)
        texts = composed(sample["text"])
        every = _bags(_lower_beginnings(texts), np.arange(_BUCKETS, dtype=np.int32))
        found_in = np.bincount(every.words, minlength=_BUCKETS)
        keywords = np.argsort(-found_in, kind="stable")[: min(_KEYWORDS, (found_in > 0).sum())]
        bags = bags_of(texts, keywords)

        # Each class's mean TF-IDF vector, less the mean of those means.
        sizes, rows = np.diff(bags.bounds), np.bincount(labels, minlength=len(classes))
        means = np.zeros((len(keywords), len(classes)))
        places = bags.words, np.repeat(labels, sizes)
        np.add.at(means, places, 1 / np.sqrt(np.repeat(sizes, sizes)) / rows[places[1]])
        means *= np.log((1 + len(sample)) / found_in[keywords])[:, None]
        centred = means - means.mean(1, keepdims=True)
        profiles = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-12)
        return cls(keywords, profiles, np.array(sample["id"]), labels, bags)


def bags_of(texts: pa.ChunkedArray, keywords: NDArray[np.int64]) -> Bags:
    """Give the keywords that each text holds, as their positions in `keywords`."""
    numbers = np.full(_BUCKETS, -1, np.int32)
    numbers[keywords] = range(len(keywords))
    return _bags(_lower_beginnings(texts), numbers)


def _sample(tables: Iterable[pa.Table], classes: pa.Array) -> pa.Table:
    kept: list[pa.Table] = []
    for table in tables:
        labelled = table.select(["id", "text", "label"]).filter(pc.is_in(table["label"], classes))
        both = pa.concat_tables([*kept, labelled])
        kept = [both.take(Draws(0, "content").uniform(both["id"].to_numpy()).argsort()[:_SAMPLE])]
    return kept[0]


def _lower_beginnings(texts: pa.ChunkedArray) -> Buffers:
    return buffers_of(pc.utf8_lower(pc.utf8_slice_codeunits(texts, 0, _CHARACTERS)))


@njit(cache=True, nogil=True)
def _bags(texts: Buffers, numbers: NDArray[np.int32]) -> Bags:
    """Look up each word's hash in `numbers`, where -1 means that the word is skipped.

    The hash ignores ASCII punctuation.
    """
    words = np.empty(texts.offsets[-1] - texts.offsets[0], np.int32)
    bounds, spans = np.zeros(len(texts.offsets), np.int64), room_for_words(texts)
    last_row, size = np.full(len(numbers), -1, np.int32), 0
    for row in range(len(bounds) - 1):
        for word in range(
            find_words(texts.data, texts.offsets[row], texts.offsets[row + 1], spans)
        ):
            hashed = np.uint64(0)
            for byte in texts.data[spans[word, 0] : spans[word, 1]]:
                if byte >= 0x80 or ord("a") <= byte <= ord("z") or ord("0") <= byte <= ord("9"):
                    hashed = (hashed + np.uint64(byte)) * np.uint64(0x9E3779B97F4A7C15)
            number = numbers[(hashed >> np.uint64(32)) % np.uint64(len(numbers))]
            if number >= 0 and last_row[number] != row:
                words[size], last_row[number], size = number, row, size + 1
        bounds[row + 1] = size
    return Bags(words[:size].copy(), bounds)
