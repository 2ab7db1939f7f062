"""Short stand-ins for words, which fastText reads sooner and learns from exactly as from the words.

The library reads its text a byte at a time, to count the words. The commonest words get one byte.
"""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trainables.model import State
from trainables.tokens import Tokens
from trainables.vocabulary import Vocabulary

# Digits run from "0" to "~". That leaves out "#" and "/", which are in labels and in "</s>".
_FIRST, _BASE, _MOST_DIGITS = ord("0"), 79, 5


@dataclass(frozen=True)
class ShortWords:
    """Spells a word as its place in `vocabulary`. Without one, words stay as they are."""

    vocabulary: Vocabulary | None

    def tokens(self, tokens: Tokens) -> Tokens:
        """The same documents in stand-ins. All unknown words share one that no known word has."""
        if self.vocabulary is None:
            return tokens
        return replace(tokens, words=_spelt(self.vocabulary.places(tokens) + 1))

    def words(self, known: pa.Array) -> pa.Array:
        if self.vocabulary is None:
            return known
        return _spelt(pc.index_in(known, self.vocabulary.words).to_numpy() + 1)

    def state(self) -> State:
        return {} if self.vocabulary is None else {"words": self.vocabulary.words.to_pylist()}

    @classmethod
    def restore(cls, state: State) -> "ShortWords":
        return cls(Vocabulary.listed(state["words"]) if "words" in state else None)


def _spelt(numbers: NDArray[np.int32]) -> pa.Array:
    """Each number's digits, the lowest first."""
    left = numbers[:, None] // _BASE ** np.arange(_MOST_DIGITS)
    is_written = (left > 0) | (np.arange(_MOST_DIGITS) == 0)
    offsets = np.concatenate([[0], is_written.sum(1).cumsum()])
    digits = (_FIRST + left[is_written] % _BASE).astype(np.uint8)
    return pa.LargeStringArray.from_buffers(len(numbers), *map(pa.py_buffer, (offsets, digits)))
