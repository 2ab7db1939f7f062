"""Texts that are tokenised once, however many folds are cut from them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trainables.tokens import Tokens, tokenize


@dataclass(frozen=True)
class _Whole:
    strings: pa.ChunkedArray

    @cached_property
    def tokens(self) -> Tokens:
        return tokenize(self.strings)

    @cached_property
    def punctuated_tokens(self) -> Tokens:
        return tokenize(self.strings, punctuation=True)


@dataclass(frozen=True)
class Texts:
    _whole: _Whole
    _rows: NDArray[np.int64]

    @classmethod
    def of(cls, strings: pa.ChunkedArray | list[str]) -> "Texts":
        chunks = [strings] if isinstance(strings, list) else strings.cast(pa.large_string()).chunks
        return cls(_Whole(pa.chunked_array(chunks, pa.large_string())), np.arange(len(strings)))

    def __len__(self) -> int:
        return len(self._rows)

    def take(self, rows: NDArray[np.int64]) -> "Texts":
        return replace(self, _rows=self._rows[rows])

    @property
    def tokens(self) -> Tokens:
        return self._whole.tokens.take(self._rows)

    @property
    def punctuated_tokens(self) -> Tokens:
        return self._whole.punctuated_tokens.take(self._rows)

    @property
    def strings(self) -> pa.Array:
        strings = self._whole.strings.take(self._rows).combine_chunks()
        return strings.fill_null("") if strings.null_count else strings
