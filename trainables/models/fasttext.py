"""The `fasttext` model: the supervised classifier of the fastText library."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from trainables.fasttext_epochs import END_OF_LINE, falling_rates, run_epochs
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
_NO_WORDS = "no word occurs min_count times, so the same class is always predicted"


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
        epoch = size.megabytes * (0.04 * self.word_ngrams if self.word_ngrams > 1 else 0.004)
        epoch += 3e-9 * size.documents * size.classes * self.dim
        seconds = 0.1 + 0.02 * size.megabytes + 1e-5 * size.documents
        seconds += epoch * (self.epochs or self.default_epochs(size.documents))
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
        vocabulary, epochs = Vocabulary.of(tokens), self.epochs or self.default_epochs(len(order))
        # Word n-grams are hashed from their spelling, so the library reads and trains those itself.
        has_ngrams = self.word_ngrams > 1
        short = ShortWords(None if has_ngrams else vocabulary)
        tokens, labels = short.tokens(tokens).take(order), training.labels[order]
        given = training.vectors.lookup(vocabulary.words)[1] if training.vectors else None
        with tempfile.TemporaryDirectory() as folder:
            examples, vectors = Path(folder, "examples.txt"), Path(folder, "vectors.vec")
            _write_examples(examples, tokens, labels)
            if given:
                vectors.write_text(replace(given, words=short.words(given.words)).as_vec(), "utf-8")
            model = fasttext.train_supervised(
                str(examples),
                label=_LABEL,
                epoch=epochs if has_ngrams else 0,
                lr=self.learning_rate,
                dim=given.dim if given else self.dim,
                pretrainedVectors=str(vectors) if given else "",
                wordNgrams=self.word_ngrams,
                minCount=self.min_count,
                bucket=self.buckets if has_ngrams else 0,
                seed=int(random.integers(2, 2**30)),  # its generator takes 0 and 1 for the same
                thread=1,  # more threads race, and no two runs agree
                verbose=0,
            )
        if has_ngrams:
            return _FastTextClassifier(model, short, training.classes)

        words, given_words = model.get_words(), len(given.words) if given else 0
        rates = falling_rates(self.learning_rate, epochs, tokens.lengths, given_words)
        run_epochs(model, words, tokens, _places(model, labels), rates)
        warning = "" if any(word != END_OF_LINE for word in words) else _NO_WORDS
        return _FastTextClassifier(model, short, training.classes, warning)

    def restore(self, state: State, classes: int) -> Classifier:
        import fasttext

        with tempfile.NamedTemporaryFile() as file:
            state["bin"].tofile(file.name)
            model = fasttext.load_model(file.name)
        return _FastTextClassifier(model, ShortWords.restore(state), classes)

    def default_epochs(self, documents: int) -> int:
        return epochs_for(200_000, documents, fewest=5, most=100)


@dataclass
class _FastTextClassifier(Classifier):
    model: Any
    short: ShortWords
    classes: int
    warning: str = ""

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


def _places(model: Any, labels: Indices) -> Indices:
    """Each label's place in the library's list of them, which starts with the commonest."""
    listed = [int(label.removeprefix(_LABEL)) for label in model.get_labels()]
    places = np.zeros(max(listed) + 1, np.int64)
    places[listed] = np.arange(len(listed))
    return places[labels]


def _write_examples(path: Path, tokens: Tokens, labels: Indices) -> None:
    with path.open("w", encoding="utf-8") as file:
        for rows, lines in _lines(tokens):
            pairs = zip(labels[rows].tolist(), lines, strict=True)
            file.writelines(f"{_LABEL}{label} {line}\n" for label, line in pairs)


def _lines(tokens: Tokens) -> Iterator[tuple[Indices, list[str]]]:
    for first in range(0, len(tokens.starts), _DOCUMENTS_AT_ONCE):
        rows = np.arange(first, min(first + _DOCUMENTS_AT_ONCE, len(tokens.starts)))
        yield rows, tokens.take(rows).lines().to_pylist()
