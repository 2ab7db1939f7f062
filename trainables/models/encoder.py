"""The `encoder` model: a linear classifier on the vectors of a frozen sentence encoder."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from trainables.encoder_features import EncoderFeatures
from trainables.encoder_revision import DEFAULT_ENCODER, EncoderUnavailable, revision_of
from trainables.frozen_encoder import FrozenEncoder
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
from trainables.svm_solver import Margins, margins_of
from trainables.texts import Texts


@dataclass(frozen=True)
class Encoder(Model):
    """A linear SVM on the vectors of a frozen sentence encoder, with TF-IDF beside them."""

    encoder: str = DEFAULT_ENCODER  # a name on the hub, or a folder
    revision: str | None = None
    length: int = 128  # tokens; the encoder does not read the rest of a text
    tf_idf: bool = True
    c: float = 1.0

    kind = "encoder"
    version = 1

    def __post_init__(self) -> None:
        require_positive(self, "length", "c")

    @property
    def sentence_encoder(self) -> FrozenEncoder:
        return FrozenEncoder(self.encoder, self.revision, self.length)

    def resolved(self) -> "Encoder":
        """Pin the revision. A copy on this machine is preferred, so stored vectors stay in use."""
        return replace(self, revision=revision_of(self.encoder, self.revision, prefer_cached=True))

    def needs(self, size: Size) -> Needs:
        """The vectors are computed before any fit, and so are no part of this."""
        seconds = size.documents * (5e-5 + 5e-6 * size.classes) + 0.03 * size.megabytes
        memory_gb = 0.4 + 2e-5 * size.documents + 0.01 * size.megabytes
        return Needs(seconds, memory_gb + size.gb_for_classes(per_word=8))

    def fit(self, training: Training) -> Classifier:
        if len(np.unique(training.labels)) < 2:
            return Majority.of(training, "the training rows have one class")
        features = EncoderFeatures.learn(self.sentence_encoder, training.texts, self.tf_idf)
        margins = margins_of(features.of(training.texts), training, self.c, unit_rows=False)
        classifier = _EncoderClassifier(features, margins)
        classifier.warning = margins.warning
        return classifier

    def restore(self, state: State, classes: int) -> Classifier:
        """The state does not hold the encoder. So that is loaded now, to fail early."""
        if self.revision and self.resolved().revision != self.revision:
            raise EncoderUnavailable(f'the encoder "{self.encoder}" has changed since the training')
        self.sentence_encoder.encode(pa.array([], pa.large_string()))
        features = EncoderFeatures.restore(self.sentence_encoder, state)
        return _EncoderClassifier(features, Margins(state["weights"], state["biases"]))


@dataclass
class _EncoderClassifier(Classifier):
    features: EncoderFeatures
    margins: Margins

    def scores(self, texts: Texts) -> ClassScores:
        return self.margins.of(self.features.of(texts))

    def state(self) -> State:
        margins = {"weights": self.margins.weights, "biases": self.margins.biases}
        return self.features.state() | margins
