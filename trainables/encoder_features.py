"""The features of the `encoder` model: a text's sentence vector, and the TF-IDF of its words."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from trainables.model import State
from trainables.sentence_encoder import SentenceEncoder
from trainables.texts import Texts
from trainables.tf_idf import idf_of, weighed
from trainables.vocabulary import Vocabulary

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

_LEAST_SPREAD = 1e-4  # below this, all training texts have one vector but for rounding


@dataclass(frozen=True)
class EncoderFeatures:
    """Both parts weigh the same, and a training row's squared length is 1 on average.

    Many encoders put all texts in a narrow cone. Their vectors are centred and spread out again, so
    that one value of `c` suits any encoder.
    """

    encoder: SentenceEncoder
    centre: NDArray[np.float32]
    spread: float
    vocabulary: Vocabulary  # empty without TF-IDF
    idf: NDArray[np.float32]

    @classmethod
    def learn(cls, encoder: SentenceEncoder, texts: Texts, tf_idf: bool) -> "EncoderFeatures":
        """Learn the centre, the spread and the words from these training rows alone."""
        vectors = texts.sentence_vectors(encoder)
        centre = vectors.mean(0, np.float64).astype(np.float32)
        spread = float(np.sqrt(vectors.var(0, np.float64).sum()))
        vocabulary = Vocabulary.of(texts.tokens) if tf_idf else Vocabulary.listed([])
        idf = idf_of(vocabulary.counts(texts.tokens)) if vocabulary else np.empty(0, np.float32)
        return cls(encoder, centre, spread if spread > _LEAST_SPREAD else 1, vocabulary, idf)

    def of(self, texts: Texts) -> "csr_matrix":
        from scipy.sparse import csr_matrix, hstack

        vectors = csr_matrix((texts.sentence_vectors(self.encoder) - self.centre) / self.spread)
        if not self.vocabulary:
            return vectors
        both = hstack([vectors, weighed(self.vocabulary.counts(texts.tokens), self.idf)], "csr")
        both.data *= np.float32(np.sqrt(0.5))
        return both

    def state(self) -> State:
        words = self.vocabulary.words.to_pylist()
        return {"centre": self.centre, "spread": self.spread, "words": words, "idf": self.idf}

    @classmethod
    def restore(cls, encoder: SentenceEncoder, state: State) -> "EncoderFeatures":
        vocabulary = Vocabulary.listed(state["words"])
        return cls(encoder, state["centre"], state["spread"], vocabulary, state["idf"])
