"""Texts that are tokenised once, however many folds are cut from them."""

import unicodedata
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trainables.ngrams import character_ngrams, pairs_of, parts_of
from trainables.sentence_encoder import SentenceEncoder, SentenceVectors, VectorSource, computed
from trainables.tokens import Tokens, tokenize
from trainables.utf8 import buffers_of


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

    @cached_property
    def composed(self) -> "_Whole | None":
        """None if the texts are composed already, which their distinct words show quickly."""
        data, offsets = buffers_of(self.tokens.words)
        if unicodedata.is_normalized("NFC", data[: offsets[-1]].tobytes().decode()):
            return None
        return _Whole(pc.utf8_normalize(self.strings, "NFC"), self.source)


@dataclass(frozen=True)
class Texts:
    """Some rows of a set of texts. All selections from one set share its tokens and vectors."""

    _whole: _Whole
    _rows: NDArray[np.int64]

    @classmethod
    def of(cls, strings: pa.ChunkedArray | list[str], source: VectorSource = computed) -> "Texts":
        """`source` is asked for the texts' sentence vectors, if a model ever wants them."""
        chunks = [strings] if isinstance(strings, list) else strings.cast(pa.large_string()).chunks
        whole = _Whole(pa.chunked_array(chunks, pa.large_string()), source)
        return cls(whole, np.arange(len(strings)))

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
    def composed(self) -> "Texts":
        """The same rows in Unicode's NFC, where "é" or "한" is always one character."""
        return replace(self, _whole=self._whole.composed or self._whole)

    @property
    def strings(self) -> pa.Array:
        strings = self._whole.strings.take(self._rows).combine_chunks()
        return strings.fill_null("") if strings.null_count else strings
