import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from trainables.model import (
    Classifier,
    Majority,
    Model,
    Needs,
    Scores,
    Size,
    State,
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
        from sklearn.svm import LinearSVC

        vocabulary = Vocabulary.of(training.texts.tokens, self.min_df, self.max_df)
        if not vocabulary:
            return Majority.of(training, "no word is within min_df and max_df")
        if len(np.unique(training.labels)) < 2:
            return Majority.of(training, "the training rows have one class")

        # Left to choose, scikit-learn would change solver along a curve as noise adds words.
        svm = LinearSVC(C=self.c, dual=True, tol=_TOLERANCE, random_state=training.seed)
        features, idf = vocabulary.tf_idf(training.texts.tokens)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            svm.fit(features, training.labels)
        signs = np.array([-1, 1]) if len(svm.classes_) == 2 else 1  # two classes have one margin
        weights = np.zeros((len(vocabulary), training.classes))
        biases = np.full(training.classes, -np.inf)
        weights[:, svm.classes_], biases[svm.classes_] = signs * svm.coef_.T, signs * svm.intercept_
        classifier = _SvmClassifier(vocabulary, idf, weights, biases)
        if svm.n_iter_ >= svm.max_iter:
            classifier.warning = f"the SVM did not converge in {svm.max_iter} passes; lower c"
        return classifier

    def restore(self, state: State, classes: int) -> Classifier:
        arrays = state["idf"], state["weights"], state["biases"]
        return _SvmClassifier(Vocabulary.listed(state["words"]), *arrays)


@dataclass
class _SvmClassifier(Classifier):
    vocabulary: Vocabulary
    idf: NDArray[np.float64]
    weights: NDArray[np.float64]
    biases: NDArray[np.float64]

    def scores(self, texts: Texts) -> Scores:
        features, _ = self.vocabulary.tf_idf(texts.tokens, self.idf)
        return (features @ self.weights + self.biases).astype(np.float32)

    def state(self) -> State:
        arrays = {"idf": self.idf, "weights": self.weights, "biases": self.biases}
        return {"words": self.vocabulary.words.to_pylist(), **arrays}
