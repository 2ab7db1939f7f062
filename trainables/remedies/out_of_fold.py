"""Scores of the training rows from models that did not see them."""

from dataclasses import replace

import numpy as np

from trainables.model import ClassScores, Model, Training


def out_of_fold_scores(model: Model, training: Training, folds: int) -> ClassScores:
    """Score each row by a fit on the other folds. Copies of one text share a fold."""
    distinct = training.texts.strings.dictionary_encode()
    shuffled = np.random.default_rng(training.seed).permutation(len(distinct.dictionary))
    fold_of_row = shuffled[distinct.indices.to_numpy()] % folds
    training = replace(training, checkpoint=None)  # which belongs to the fit that follows
    scores = np.zeros((len(fold_of_row), training.classes), np.float32)
    for fold in np.unique(fold_of_row):
        held_out = np.flatnonzero(fold_of_row == fold)
        classifier = model.fit(training.take(np.flatnonzero(fold_of_row != fold)))
        scores[held_out] = classifier.scores(training.texts.take(held_out))
    return scores
