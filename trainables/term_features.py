"""TF-IDF of several kinds of term, side by side in one matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from trainables.tf_idf import idf_of, weighed
from trainables.tokens import Tokens
from trainables.vocabulary import Vocabulary

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


@dataclass(frozen=True)
class Terms:
    """The terms of one kind that the training rows have, and how rare each is among those rows."""

    vocabulary: Vocabulary
    idf: NDArray[np.float32]

    @classmethod
    def learn(cls, tokens: Tokens, min_df: int = 1) -> tuple["Terms", "csr_matrix"]:
        """Give the terms, and their counts in these rows."""
        vocabulary = Vocabulary.of(tokens, min_df)
        counts = vocabulary.counts(tokens)
        return cls(vocabulary, idf_of(counts)), counts

    def tf_idf(self, counts: "csr_matrix") -> "csr_matrix":
        """Turn counts into rows of length 1, in place."""
        return weighed(counts, self.idf, sublinear=True)


def side_by_side(blocks: Sequence["csr_matrix"]) -> "csr_matrix":
    """Join blocks whose rows have length 1, so that the joined rows have length 1 too."""
    from scipy.sparse import hstack

    joined = hstack(blocks, "csr", np.float32)
    joined.data *= np.float32(len(blocks) ** -0.5)
    return joined
