import platform

import fasttext
import numpy as np
import pyarrow as pa
import pytest

from trainables.model import Training
from trainables.models import fasttext as ours
from trainables.texts import Texts
from trainables.vectors import WordVectors

# Elsewhere a compiler may fuse the library's multiplications and additions, which rounds otherwise.
TOLERANCE = 0 if (platform.system(), platform.machine()) == ("Linux", "x86_64") else 1e-3


def corpus(documents, longest):
    """Empty documents too, and a class that no document has."""
    random = np.random.default_rng(0)
    lengths = random.integers(longest + 1, size=documents)
    strings = [" ".join(f"w{n}" for n in random.zipf(1.3, length)) for length in lengths]
    return Texts.of(strings), random.choice([0, 2, 3], documents, p=[0.2, 0.3, 0.5])


def fit_by_the_library_alone(model, training, monkeypatch):
    train = fasttext.train_supervised
    monkeypatch.setattr(ours, "run_epochs", lambda *_: None)
    monkeypatch.setattr(
        fasttext, "train_supervised", lambda *a, **k: train(*a, **k | {"epoch": model.epochs})
    )
    return model.fit(training)


@pytest.mark.parametrize(
    ("documents", "longest", "options", "with_vectors"),
    [
        (200, 300, {}, False),
        (200, 8, {"dim": 7, "learning_rate": 0.3}, False),  # several documents at one rate
        (200, 30, {"min_count": 3}, True),
        (4, 9, {}, False),  # fewer tokens than the library counts at once
        (6, 60, {"min_count": 7}, False),  # not even the end of a line has a vector
    ],
)
def test_our_epochs_give_the_weights_that_the_library_gives(
    documents, longest, options, with_vectors, monkeypatch
):
    words = pa.array([f"w{n}" for n in range(60)], pa.large_string())
    given = WordVectors(words, np.random.default_rng(1).standard_normal((60, 5), "f") / 5)
    training = Training(*corpus(documents, longest), 4, vectors=given if with_vectors else None)
    model = ours.FastText(epochs=4, **options)
    found = model.fit(training).model
    expected = fit_by_the_library_alone(model, training, monkeypatch).model
    assert expected.get_output_matrix().any()
    for matrix in ("get_input_matrix", "get_output_matrix"):
        np.testing.assert_allclose(
            getattr(found, matrix)(), getattr(expected, matrix)(), rtol=0, atol=TOLERANCE
        )


def test_a_min_count_that_no_word_reaches_gives_no_scores_as_in_the_library(monkeypatch):
    training, model = Training(*corpus(6, 9), 4), ours.FastText(epochs=2, min_count=1000)
    found = model.fit(training).scores(training.texts)
    expected = fit_by_the_library_alone(model, training, monkeypatch).scores(training.texts)
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize(("min_count", "warns"), [(2, False), (3, True), (1000, True)])
def test_a_min_count_that_no_word_reaches_is_named(min_count, warns):
    texts = Texts.of(["red apple", "red pear", "plum", "fig"])
    fitted = ours.FastText(min_count=min_count).fit(Training(texts, np.array([0, 0, 1, 1]), 2))
    assert ("no word occurs min_count times" in fitted.warning) == warns
    assert (len(set(fitted.scores(texts).argmax(1))) == 1) == warns


def test_a_rate_that_is_far_too_high_is_named():
    with pytest.raises(ArithmeticError, match="diverged; lower learning_rate"):
        ours.FastText(epochs=5, learning_rate=1e6).fit(Training(*corpus(50, 20), 4))
