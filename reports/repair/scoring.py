"""True scores on a set's test rows, for saved models and for models that are fitted here."""

from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd
from label_sets import label_set
from sklearn.metrics import f1_score

from sweep.data.vectors.sentences import vectors_from
from sweep.models.model_format import SavedModel
from sweep.store.store import Store
from trainables.model import Classifier, Training
from trainables.models import MODELS
from trainables.texts import Texts


@dataclass(frozen=True)
class Bench:
    """One label set, with the store that keeps its cells and its sentence vectors."""

    name: str
    out: Path

    @property
    def rows(self) -> pd.DataFrame:
        return label_set(self.name).train

    @property
    def store(self) -> Path:
        return self.out / "stores" / self.name

    @cached_property
    def classes(self) -> np.ndarray:
        labels = self.rows.filter(regex="label$|^by_").stack().dropna()
        return np.unique(labels.to_numpy(str))

    @cached_property
    def texts(self) -> Texts:
        return self._texts(self.rows)

    def training(self, labels: pd.Series) -> Training:
        return Training(self.texts, self.classes.searchsorted(labels), len(self.classes))

    def fitted(self, kind: str, training: Training) -> dict[str, float]:
        """Fit a model of this kind, and give its accuracy and macro-F1."""
        return self._scored(MODELS[kind]().resolved().fit(training), self.classes)

    def saved(self, folder: Path) -> dict[str, float]:
        model = SavedModel.load(folder)
        return self._scored(model.classifier, np.array(model.card.classes))

    def _scored(self, classifier: Classifier, classes: np.ndarray) -> dict[str, float]:
        truth = label_set(self.name).test["label"].to_numpy(str)
        predicted = classes[classifier.scores(self.test_texts).argmax(1)]
        macro_f1 = f1_score(truth, predicted, labels=np.unique(truth), average="macro")
        return {"accuracy": float(np.mean(predicted == truth)), "macro_f1": macro_f1}

    @cached_property
    def test_texts(self) -> Texts:
        return self._texts(label_set(self.name).test)

    def _texts(self, rows: pd.DataFrame) -> Texts:
        return Texts.of(rows["text"].tolist(), partial(vectors_from, Store(self.store)))
