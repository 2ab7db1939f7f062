"""What noise must know of a whole corpus, prepared once so that shards can be noised apart."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from noise.buffers import Bytes, Offsets, buffers_of
from noise.content import Content
from noise.words import find_words, room_for_words


class Filler(NamedTuple):
    """Irrelevant text on one line. Word `n` and any space after it end at `starts[n + 1]`."""

    data: Bytes
    starts: Offsets


@dataclass(frozen=True)
class Context:
    """The facts about a whole corpus that noise needs. `noise.prepare` makes one."""

    classes: pa.Array  # sorted
    next_id: int  # above every id in the corpus; replicas are numbered from here
    filler: Filler
    content: Content | None = None  # for the kinds that use it
    letters: str | None = None  # from `find_alphabet`; None for English and Russian

    def class_numbers(self, labels: pa.ChunkedArray) -> NDArray[np.int64]:
        """Each label's place in `classes`, or -1 for a missing or unknown one."""
        return pc.index_in(labels, self.classes).fill_null(-1).to_numpy().astype(np.int64)


def filler_from(texts: Iterable[str]) -> Filler:
    """Join these texts into one line, and find where its words start."""
    line = "".join(" ".join(words) + " " for text in texts if (words := text.split()))
    if not line:
        raise ValueError("The filler has no words.")
    buffers = buffers_of(pa.chunked_array([[normalize("NFC", line)]], pa.large_string()))
    spans = room_for_words(buffers)
    size = int(buffers.offsets[1])
    count = find_words(buffers.data, 0, size, spans)
    return Filler(buffers.data, np.append(spans[:count, 0], size))


@cache
def stock_filler() -> Filler:
    return filler_from(stock_texts())


@cache
def stock_texts() -> tuple[str, ...]:
    """The default filler: system messages, signatures and disclaimers, all of them made up."""
    return tuple(resources.files("noise").joinpath("filler.txt").read_text("utf-8").splitlines())
