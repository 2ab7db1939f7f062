"""The `fasttext` model: the supervised classifier of the fastText library."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from trainables.model import (
    Classifier,
    ClassScores,
    Majority,
    Model,
    Needs,
    Size,
    State,
    Training,
    epochs_for,
    require_positive,
)
from trainables.short_words import ShortWords
from trainables.texts import Texts
from trainables.tokens import Tokens
from trainables.utf8 import Indices
from trainables.vocabulary import Vocabulary

# No token holds punctuation, so no text can pass for a label or for the end of a line.
_LABEL = "#"
_DOCUMENTS_AT_ONCE = 1000  # The library gives a Python string for each document and class.


@dataclass(frozen=True)
class FastText(Model):
    """The mean of learnt word vectors under a softmax (the fastText library)."""

    epochs: int | None = None  # by default from 5 to 100, more for a smaller corpus
    learning_rate: float = 1.0
    dim: int = 32
    word_ngrams: int = 1
    min_count: int = 1
    buckets: int = 500_000  # vectors that the word n-grams share

    kind = "fasttext"
    version = 1
    takes_vectors = True

    def __post_init__(self) -> None:
        require_positive(
            self, "epochs", "learning_rate", "dim", "word_ngrams", "min_count", "buckets"
        )

    def needs(self, size: Size) -> Needs:
        seconds = 0.3 + 0.04 * size.megabytes * self._epochs(size.documents) * self.word_ngrams
        ngram_gb = 4e-9 * self.buckets * self.dim if self.word_ngrams > 1 else 0
        return Needs(seconds, 0.6 + 0.005 * size.megabytes + ngram_gb + size.gb_for_classes())

    def fit(self, training: Training) -> Classifier:
        import fasttext

        training = training.resampled()  # the library takes no weights
        tokens = training.texts.tokens
        if not tokens.lengths.any():
            return Majority.of(training, "the training rows have no words")

        random = np.random.default_rng(training.seed)
        order = random.permutation(len(training.texts))  # the library never shuffles
        vocabulary = Vocabulary.of(tokens)
        # Word n-grams are hashed from their spelling, so they keep it.
        short = ShortWords(vocabulary if self.word_ngrams == 1 else None)
        with tempfile.TemporaryDirectory() as folder:
            examples, vectors = Path(folder, "examples.txt"), Path(folder, "vectors.vec")
            _write_examples(examples, short.tokens(tokens).take(order), training.labels[order])
            if training.vectors:
                _, used = training.vectors.lookup(vocabulary.words)
                used = replace(used, words=short.words(used.words))
                vectors.write_text(used.as_vec(), "utf-8")
            model = fasttext.train_supervised(
                str(examples),
                label=_LABEL,
                epoch=self._epochs(len(order)),
                lr=self.learning_rate,
                dim=training.vectors.dim if training.vectors else self.dim,
                pretrainedVectors=str(vectors) if training.vectors else "",
                wordNgrams=self.word_ngrams,
                minCount=self.min_count,
                bucket=self.buckets if self.word_ngrams > 1 else 0,
                seed=int(random.integers(2, 2**30)),  # its generator takes 0 and 1 for the same
                thread=1,  # more threads race, and no two runs agree
                verbose=0,
            )
        return _FastTextClassifier(model, short, training.classes)

    def restore(self, state: State, classes: int) -> Classifier:
        import fasttext

        with tempfile.NamedTemporaryFile() as file:
            state["bin"].tofile(file.name)
            model = fasttext.load_model(file.name)
        return _FastTextClassifier(model, ShortWords.restore(state), classes)

    def _epochs(self, documents: int) -> int:
        return self.epochs or epochs_for(200_000, documents, fewest=5, most=100)


@dataclass
class _FastTextClassifier(Classifier):
    model: Any
    short: ShortWords
    classes: int

    def scores(self, texts: Texts) -> ClassScores:
        scores = np.zeros((len(texts), self.classes), np.float32)
        column = {f"{_LABEL}{number}": number for number in range(self.classes)}
        for rows, lines in _lines(self.short.tokens(texts.tokens)):
            for row, labels, chances in zip(rows, *self.model.predict(lines, k=-1), strict=True):
                scores[row, [column[label] for label in labels]] = chances
        return scores

    def state(self) -> State:
        with tempfile.NamedTemporaryFile() as file:
            self.model.save_model(file.name)
            return {"bin": np.fromfile(file.name, np.uint8)} | self.short.state()


def _write_examples(path: Path, tokens: Tokens, labels: Indices) -> None:
    with path.open("w", encoding="utf-8") as file:
        for rows, lines in _lines(tokens):
            pairs = zip(labels[rows].tolist(), lines, strict=True)
            file.writelines(f"{_LABEL}{label} {line}\n" for label, line in pairs)


def _lines(tokens: Tokens) -> Iterator[tuple[Indices, list[str]]]:
    for first in range(0, len(tokens.starts), _DOCUMENTS_AT_ONCE):
        rows = np.arange(first, min(first + _DOCUMENTS_AT_ONCE, len(tokens.starts)))
        yield rows, tokens.take(rows).lines().to_pylist()
