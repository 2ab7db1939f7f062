import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from trainables.model import (
    Classifier,
    Majority,
    Model,
    Needs,
    Scores,
    Size,
    Training,
    require_positive,
)
from trainables.texts import Texts
from trainables.vocabulary import Vocabulary

# liblinear's own default. scikit-learn's 1e-4 takes far longer on noisy labels and scores the same.
_TOLERANCE = 0.1


@dataclass(frozen=True)
class Svm(Model):
    """A linear support vector machine on the TF-IDF of single words (scikit-learn)."""

    c: float = 1.0
    min_df: int = 1  # keep words that are in at least this many documents
    max_df: float = 1.0  # and in at most this share of them

    kind = "svm"
    version = 1

    def __post_init__(self) -> None:
        require_positive(self, "c", "min_df")
        if not 0 < self.max_df <= 1:
            raise ValueError("max_df is a share of the documents: above 0 and at most 1")

    def needs(self, size: Size) -> Needs:
        seconds = size.megabytes * (0.06 + 0.005 * size.classes)
        return Needs(seconds, memory_gb=0.4 + 0.01 * size.megabytes)

    def fit(self, training: Training) -> Classifier:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.feature_extraction.text import TfidfTransformer
        from sklearn.pipeline import make_pipeline
        from sklearn.svm import LinearSVC

        vocabulary = Vocabulary.of(training.texts.tokens, self.min_df, self.max_df)
        if not vocabulary:
            return Majority(training, "no word is within min_df and max_df")
        if len(np.unique(training.labels)) < 2:
            return Majority(training, "the training rows have one class")

        # Left to choose, scikit-learn would change solver along a curve as noise adds words.
        svm = LinearSVC(C=self.c, dual=True, tol=_TOLERANCE, random_state=training.seed)
        pipeline = make_pipeline(TfidfTransformer(), svm)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            pipeline.fit(vocabulary.counts(training.texts.tokens), training.labels)
        classifier = _SvmClassifier(vocabulary, pipeline, training.classes)
        if svm.n_iter_ >= svm.max_iter:
            classifier.warning = f"the SVM did not converge in {svm.max_iter} passes; lower c"
        return classifier


@dataclass
class _SvmClassifier(Classifier):
    vocabulary: Vocabulary
    pipeline: Any
    classes: int

    def scores(self, texts: Texts) -> Scores:
        margins = self.pipeline.decision_function(self.vocabulary.counts(texts.tokens))
        scores = np.full((len(texts), self.classes), -np.inf, np.float32)
        scores[:, self.pipeline.classes_] = (
            margins if margins.ndim == 2 else np.stack([-margins, margins], axis=1)
        )
        return scores
