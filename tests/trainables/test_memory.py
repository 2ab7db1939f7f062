"""A trial's request for memory covers what many classes add to a fit."""

import tracemalloc

import numpy as np
import pytest

from trainables import svm_solver
from trainables.model import Size, Training
from trainables.models import MODELS
from trainables.texts import Texts

# Zipf's law gives about as many distinct words as real text of this size has.
RANKS = np.random.default_rng(0).zipf(1.2, (600, 40)) % 50_000
STRINGS = [" ".join(np.base_repr(rank * 7919 + 50_000, 36) for rank in row) for row in RANKS]
TEXTS, MEGABYTES = Texts.of(STRINGS), sum(map(len, STRINGS)) / 1e6


def peak_gb(model, classes):
    tracemalloc.start()
    try:
        model.fit(Training(TEXTS, np.arange(len(TEXTS)) % classes, classes)).scores(TEXTS)
        return tracemalloc.get_traced_memory()[1] / 1e9
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("kind", ["svm", "ngram-svm", "committee"])
def test_the_request_grows_with_the_classes_as_the_fit_does(kind, monkeypatch):
    monkeypatch.setattr(svm_solver, "MOST_PASSES", 1)  # More passes take no more memory.
    model = MODELS[kind]()
    model.fit(Training(TEXTS, np.arange(len(TEXTS)) % 3, 3))  # imports, tokenises and compiles
    few, many = (model.needs(Size(len(TEXTS), MEGABYTES, each)).memory_gb for each in (3, 300))
    used = peak_gb(model, 300) - peak_gb(model, 3)
    assert used < many - few < 2.5 * used
