"""Texts that are tokenised once, however many folds are cut from them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from unicodedata import is_normalized, normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trainables.ngrams import character_ngrams, pairs_of, parts_of
from trainables.sentence_encoder import SentenceEncoder, SentenceVectors, VectorSource, computed
from trainables.tokens import Tokens, tokenize

_TEXT = pa.large_string()


def composed(strings: pa.Array) -> pa.Array:
    """Give the texts in Unicode's NFC, where "é" or "한" is always one character."""
    others = strings.filter(pc.invert(pc.string_is_ascii(strings)))
    if all(is_normalized("NFC", x) for x in others.to_pylist()):
        return strings
    return pa.array([x and normalize("NFC", x) for x in strings.to_pylist()], strings.type)


@dataclass(frozen=True)
class _Whole:
    strings: pa.ChunkedArray
    source: VectorSource
    vectors: dict[SentenceEncoder, SentenceVectors] = field(default_factory=dict, compare=False)

    @cached_property
    def tokens(self) -> Tokens:
        return tokenize(self.strings)

    @cached_property
    def punctuated_tokens(self) -> Tokens:
        return tokenize(self.strings, punctuation=True)

    @cached_property
    def token_pairs(self) -> Tokens:
        return pairs_of(self.punctuated_tokens)

    @cached_property
    def word_parts(self) -> Tokens:
        return parts_of(self.tokens)

    @cached_property
    def character_ngrams(self) -> Tokens:
        return character_ngrams(self.strings)

    @cached_property
    def caseless_shares(self) -> NDArray[np.float64]:
        return self.tokens.caseless_shares()


@dataclass(frozen=True)
class Texts:
    """Some rows of a set of texts. All selections from one set share its tokens and vectors."""

    _whole: _Whole
    _rows: NDArray[np.int64]

    @classmethod
    def of(cls, strings: pa.ChunkedArray | list[str], source: VectorSource = computed) -> "Texts":
        """Compose the texts. `source` is asked for their sentence vectors, if a model wants any."""
        chunks = [pa.array(strings, _TEXT)] if isinstance(strings, list) else strings.chunks
        return cls.as_given(
            pa.chunked_array([composed(x.cast(_TEXT)) for x in chunks], _TEXT), source
        )

    @classmethod
    def as_given(cls, strings: pa.ChunkedArray, source: VectorSource = computed) -> "Texts":
        return cls(_Whole(strings.cast(_TEXT), source), np.arange(len(strings)))

    def __len__(self) -> int:
        return len(self._rows)

    def take(self, rows: NDArray[np.int64]) -> "Texts":
        """Keep only these rows, in this order. No text is copied."""
        return replace(self, _rows=self._rows[rows])

    def others(self, strings: list[str]) -> "Texts":
        """Give other texts, whose sentence vectors come from the same source."""
        return Texts.of(strings, self._whole.source)

    @property
    def tokens(self) -> Tokens:
        return self._whole.tokens.take(self._rows)

    @property
    def punctuated_tokens(self) -> Tokens:
        return self._whole.punctuated_tokens.take(self._rows)

    def sentence_vectors(self, encoder: SentenceEncoder) -> SentenceVectors:
        whole = self._whole
        if encoder not in whole.vectors:
            strings = whole.strings.fill_null("").combine_chunks()
            whole.vectors[encoder] = whole.source(encoder, strings)
        return whole.vectors[encoder][self._rows]

    @property
    def token_pairs(self) -> Tokens:
        return self._whole.token_pairs.take(self._rows)

    @property
    def word_parts(self) -> Tokens:
        return self._whole.word_parts.take(self._rows)

    @property
    def character_ngrams(self) -> Tokens:
        return self._whole.character_ngrams.take(self._rows)

    @property
    def caseless_share(self) -> float:
        """The share of a text's tokens that are in scripts without case, on average."""
        return float(self._whole.caseless_shares[self._rows].sum() / max(len(self), 1))

    @property
    def strings(self) -> pa.Array:
        strings = self._whole.strings.take(self._rows).combine_chunks()
        return strings.fill_null("") if strings.null_count else strings
