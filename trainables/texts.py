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


@dataclass(frozen=True)
class Texts:
    _whole: _Whole
    _rows: NDArray[np.int64]

    @classmethod
    def of(cls, strings: pa.ChunkedArray | list[str]) -> "Texts":
        chunks = [strings] if isinstance(strings, list) else strings.chunks
        return cls(_Whole(pa.chunked_array(chunks, pa.large_string())), np.arange(len(strings)))

    def __len__(self) -> int:
        return len(self._rows)

    def take(self, rows: NDArray[np.int64]) -> "Texts":
        return replace(self, _rows=self._rows[rows])

    @property
    def tokens(self) -> Tokens:
        return self._whole.tokens.take(self._rows)
