"""The TF-IDF of several kinds of term, and the linear classifier that reads it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
import pyarrow as pa

from trainables.model import Classifier, ClassScores, Needs, Size, State
from trainables.svm_solver import Floats
from trainables.texts import Texts
from trainables.tf_idf import idf_of, weighed
from trainables.tokens import Tokens
from trainables.vocabulary import Vocabulary

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

CASELESS_SHARE = 0.1
"""The linear models read characters if a tenth of the training text is in scripts without case.

Such scripts have no spaces between words (Chinese, Thai), or join endings and particles to their
words (Korean, Tamil, Arabic), so single tokens say too little.
"""

_KINDS: dict[str, Callable[[Texts], Tokens]] = {
    "words": lambda texts: texts.tokens,
    "pairs": lambda texts: texts.token_pairs,
    "parts": lambda texts: texts.word_parts,
    "characters": lambda texts: texts.character_ngrams,
}


def needs_characters(texts: Texts) -> bool:
    return texts.caseless_share >= CASELESS_SHARE


def with_characters(needs: Needs, size: Size) -> Needs:
    """Add what it takes to read characters, as measured on Korean reviews."""
    if not size.is_caseless:
        return needs
    seconds = size.megabytes * (0.15 + 0.02 * size.classes)
    memory_gb = 0.05 * size.megabytes + size.gb_for_classes(per_word=100)
    return Needs(needs.seconds + seconds, needs.memory_gb + memory_gb)


@dataclass(frozen=True)
class Terms:
    """The terms of one kind that the training rows have, and how rare each is among those rows."""

    kind: str
    vocabulary: Vocabulary
    idf: Floats
    sublinear: bool  # whether a term counts 1 + log(count) times

    @classmethod
    def learn(
        cls, kind: str, texts: Texts, min_df: int = 1, max_df: float = 1, sublinear: bool = True
    ) -> tuple["Terms", "csr_matrix"]:
        """Give the terms, and their TF-IDF in these texts."""
        tokens = _KINDS[kind](texts)
        vocabulary = Vocabulary.of(tokens, min_df, max_df)
        counts = vocabulary.counts(tokens)
        idf = idf_of(counts)
        return cls(kind, vocabulary, idf, sublinear), weighed(counts, idf, sublinear)

    def of(self, texts: Texts) -> "csr_matrix":
        return weighed(self.vocabulary.counts(_KINDS[self.kind](texts)), self.idf, self.sublinear)


@dataclass
class TermClassifier(Classifier):
    """Adds up the scores that each kind of term gives."""

    terms: Sequence[Terms]
    weights: Sequence[Floats]  # for each kind, by term and class
    biases: Floats
    warning: str = ""

    def scores(self, texts: Texts) -> ClassScores:
        kinds = zip(self.terms, self.weights, strict=True)
        return np.asarray(sum(terms.of(texts) @ own for terms, own in kinds) + self.biases)

    def state(self) -> State:
        state: State = {"biases": self.biases}
        state["sublinear"] = {terms.kind: terms.sublinear for terms in self.terms}
        for terms, weights in zip(self.terms, self.weights, strict=True):
            known, kind = terms.vocabulary.words, terms.kind
            state[kind] = known.to_numpy() if known.type == pa.int64() else known.to_pylist()
            state |= {f"{kind}_idf": terms.idf, f"{kind}_weights": weights}
        return state

    @classmethod
    def restore(cls, state: State) -> Self:
        terms = [
            Terms(kind, Vocabulary.listed(state[kind]), state[f"{kind}_idf"], sublinear)
            for kind, sublinear in state["sublinear"].items()
        ]
        weights = [state[f"{each.kind}_weights"] for each in terms]
        return cls(terms, weights, state["biases"])


def side_by_side(blocks: Sequence["csr_matrix"], shares: Sequence[float]) -> "csr_matrix":
    """Join blocks whose rows have length 1, so that the joined rows have length 1 too."""
    from scipy.sparse import hstack

    scaled = [block * scale for block, scale in zip(blocks, scales_of(shares), strict=True)]
    return hstack(scaled, "csr", np.float32)


def scales_of(shares: Sequence[float]) -> Floats:
    """Give the factor by which each block gets its share of a joined row's squared length."""
    return np.sqrt(np.divide(shares, sum(shares))).astype(np.float32)
