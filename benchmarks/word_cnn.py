"""`word-cnn` beside its plain loop on 20 Newsgroups: time and accuracy over ten seeds."""

import sys
from dataclasses import replace
from functools import partial

import numpy as np
import torch

from benchmarks.corpora import table_of
from benchmarks.neural_trials import trial
from benchmarks.plain_loops import plain_fit
from benchmarks.timing import line, timed

SEEDS, TEST_SHARE, MOST_POINTS_BEHIND = 10, 0.3, 0.3


def main(seeds: int) -> None:
    posts = table_of("20news")
    model, whole = trial("word-cnn", posts, len(posts), epochs=2)
    rows = np.arange(len(posts))
    test, training = map(whole.take, np.split(rows, [int(TEST_SHARE * len(posts))]))
    model.fit(training.take(rows[:100]))  # loads the kernels, and tokenises for both sides
    torch.set_num_threads(1)
    seconds, accuracies = np.zeros((2, seeds)), np.zeros((2, seeds))
    for seed in range(seeds):
        for side, fit in enumerate((model.fit, partial(plain_fit, model))):
            seconds[side, seed], fitted = timed(partial(fit, replace(training, seed=seed)), 1)
            accuracies[side, seed] = 100 * np.mean(
                fitted.scores(test.texts).argmax(1) == test.labels
            )
        print(
            f"Seed {seed}: {accuracies[:, seed].round(2)}%, {seconds[:, seed].round(1)} s",
            flush=True,
        )
    ours, theirs = accuracies.mean(1)
    error = np.sqrt(accuracies.var(1, ddof=1).sum() / seeds)
    print(f"Accuracy: {ours:.2f}% against {theirs:.2f}%. The gap's standard error is {error:.2f}.")
    own, other = seconds.mean(1)
    print(line("word-cnn", own, "a plain loop", other, theirs - ours <= MOST_POINTS_BEHIND))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else SEEDS)
