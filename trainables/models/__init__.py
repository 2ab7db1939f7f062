"""Every model, by the name that a study gives it."""

from trainables.model import Model
from trainables.models.fasttext import FastText
from trainables.models.svm import Svm
from trainables.models.word_cnn import WordCnn

MODELS: dict[str, type[Model]] = {
    model.kind: model
    for model in (
        Svm,
        FastText,
        WordCnn,
    )
}
