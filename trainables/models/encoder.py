"""The `encoder` model: a linear classifier on the vectors of a frozen sentence encoder."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trainables.frozen_encoder import FrozenEncoder, WithOwnLayers
from trainables.model import (
    Classifier,
    ClassScores,
    Majority,
    Model,
    Needs,
    Size,
    State,
    Training,
    require_positive,
)
from trainables.pretrained import ENGLISH, MULTILINGUAL, EncoderUnavailable, revision_of
from trainables.svm_solver import Margins, margins_of
from trainables.texts import Texts
from trainables.tf_idf import idf_of, weighed
from trainables.vocabulary import Vocabulary

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

_LEAST_SPREAD = 1e-4  # below this, all training texts have one vector but for rounding
# Up to this length, the default encoders' own layers only take the mean of their states. We take it
# ourselves, which spares each worker the seconds that sentence-transformers takes to import.
_MEAN_POOLED, _MEAN_POOLED_LENGTH = (ENGLISH, MULTILINGUAL), 128


@dataclass(frozen=True)
class Encoder(Model):
    """A linear SVM on the vectors of a frozen sentence encoder, with TF-IDF beside them."""

    encoder: str | None = None  # a name on the hub, or a folder; a study chooses one by language
    revision: str | None = None
    length: int = 128  # tokens; the encoder does not read the rest of a text
    tf_idf: bool = True
    c: float = 1.0
    prompt: str | None = None  # put before each text, in place of the encoder's own

    kind = "encoder"
    version = 2

    def __post_init__(self) -> None:
        require_positive(self, "length", "c")

    @property
    def sentence_encoder(self) -> FrozenEncoder:
        is_default = (self.encoder or ENGLISH) in _MEAN_POOLED and not self.prompt
        return self._encoder(own_layers=not is_default or self.length > _MEAN_POOLED_LENGTH)

    def _encoder(self, own_layers: bool) -> FrozenEncoder:
        given = self.encoder or ENGLISH, self.revision, self.length
        return WithOwnLayers(*given, self.prompt) if own_layers else FrozenEncoder(*given)

    def resolved(self) -> "Encoder":
        """Pin the revision. A copy on this machine is preferred, so stored vectors stay in use."""
        encoder = self.sentence_encoder
        return replace(self, encoder=encoder.name, revision=_revision_now(encoder))

    def needs(self, size: Size) -> Needs:
        """The vectors are computed before any fit, and so are no part of this."""
        seconds = size.documents * (5e-5 + 5e-6 * size.classes) + 0.03 * size.megabytes
        memory_gb = 0.4 + 2e-5 * size.documents + 0.01 * size.megabytes
        return Needs(seconds, memory_gb + size.gb_for_classes(per_word=8))

    def fit(self, training: Training) -> Classifier:
        if len(np.unique(training.labels)) < 2:
            return Majority.of(training, "the training rows have one class")
        features = _Features.learn(self.sentence_encoder, training.texts, self.tf_idf)
        margins = margins_of(features.of(training.texts), training, self.c, unit_rows=False)
        classifier = _EncoderClassifier(features, margins)
        classifier.warning = margins.warning
        return classifier

    def restore(self, state: State, classes: int) -> Classifier:
        """The state does not hold the encoder. So that is loaded now, to fail early."""
        encoder = self._encoder(state["own_layers"])
        if self.revision and _revision_now(encoder) != self.revision:
            raise EncoderUnavailable(f'the encoder "{encoder.name}" has changed since the training')
        encoder.encode(pa.array([], pa.large_string()))
        features = _Features.restore(encoder, state)
        return _EncoderClassifier(features, Margins(state["weights"], state["biases"]))


def _revision_now(encoder: FrozenEncoder) -> str:
    return revision_of(encoder.name, encoder.revision, with_layers=encoder.own_layers)


@dataclass(frozen=True)
class _Features:
    """A text's sentence vector, and the TF-IDF of its words.

    Both parts weigh the same, and a training row's squared length is 1 on average. Many encoders
    put all texts in a narrow cone. Their vectors are centred and spread out again, so that one
    value of `c` suits any encoder.
    """

    encoder: FrozenEncoder
    centre: NDArray[np.float32]
    spread: float
    vocabulary: Vocabulary  # empty without TF-IDF
    idf: NDArray[np.float32]

    @classmethod
    def learn(cls, encoder: FrozenEncoder, texts: Texts, tf_idf: bool) -> "_Features":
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
    def restore(cls, encoder: FrozenEncoder, state: State) -> "_Features":
        vocabulary = Vocabulary.listed(state["words"])
        return cls(encoder, state["centre"], state["spread"], vocabulary, state["idf"])


@dataclass
class _EncoderClassifier(Classifier):
    features: _Features
    margins: Margins
    device: str = "cpu"

    def move_to(self, device: str) -> str:
        self.device = device
        return device

    def scores(self, texts: Texts) -> ClassScores:
        if self.device != "cpu":
            strings = pa.chunked_array([texts.strings])
            texts = Texts.as_given(strings, lambda encoder, some: encoder.encode(some, self.device))
        return self.margins.of(self.features.of(texts))

    def state(self) -> State:
        margins = {"weights": self.margins.weights, "biases": self.margins.biases}
        own_layers = self.features.encoder.own_layers
        return self.features.state() | margins | {"own_layers": own_layers}
