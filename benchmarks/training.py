"""Each neural model beside a plain PyTorch loop, on one core."""

from functools import partial

import torch

from benchmarks.corpora import table_of
from benchmarks.neural_trials import KINDS, agree, trial
from benchmarks.plain_loops import plain_fit
from benchmarks.timing import line, timed

if __name__ == "__main__":
    torch.set_num_threads(1)
    reviews = table_of("imdb")
    for kind in KINDS:
        documents, epochs = (4000, 2) if kind == "word-cnn" else (1024, 1)
        model, training = trial(kind, reviews, documents, epochs)
        ours, classifier = timed(partial(model.fit, training), repeats=2)
        theirs, plain = timed(partial(plain_fit, model, training), repeats=2)
        print(
            line(kind, ours, "a plain loop", theirs, agree(classifier.losses[-1], plain.losses[-1]))
        )
