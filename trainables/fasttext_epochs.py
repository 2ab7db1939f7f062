"""fastText's supervised training, run on token numbers.

The library reads, splits and hashes its text file again in every epoch, which is most of its time.
We have the tokens as numbers already. So the library builds the dictionary and the first weights,
and the epochs run here. Each step has the library's order and rounding, and gives its weights.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trainables.kernels import njit
from trainables.tokens import Tokens
from trainables.utf8 import Indices
from trainables.vocabulary import Vocabulary

Floats = NDArray[np.float32]
Numbers = NDArray[np.int32]

END_OF_LINE = "</s>"  # The library ends each example with this word, which has a vector too.
_TOKENS_AT_ONE_RATE = 100  # the library's `lrUpdateRate`

_kernel = njit(cache=True, nogil=True, error_model="numpy")


def run_epochs(
    model: Any, words: list[str], tokens: Tokens, targets: Indices, rates: Iterable[Floats]
) -> None:
    """Train a model that the library has built from these documents, with no word n-grams.

    `words` is `model.get_words()`. `targets` has each document's place in `model.labels`, and
    `rates` is from `falling_rates`.
    """
    row_of = Vocabulary.listed(words).places(tokens)
    end = words.index(END_OF_LINE) if END_OF_LINE in words else -1
    # These are views of the library's own memory. `get_input_matrix` would give a copy.
    vectors, output = np.asarray(model.f.getInputMatrix()), np.asarray(model.f.getOutputMatrix())

    for each in rates:
        _epoch(vectors, output, tokens.ids, tokens.starts, tokens.stops, targets, row_of, end, each)
        if not np.isfinite(output).all():
            raise ArithmeticError("the weights diverged; lower learning_rate")


def falling_rates(
    first: float, epochs: int, lengths: Indices, given_words: int
) -> Iterator[Floats]:
    """For each pass over documents of these lengths, the learning rate of each one that it reads.

    The rate falls in a straight line with the tokens counted, and training ends where it reaches 0.
    That can be after more passes than `epochs`: the library counts tokens late, over a hundred at
    a time, and it takes each word with a pretrained vector for one more token of the corpus.
    """
    sizes = lengths + 2  # The label and the end of the line are tokens too.
    total, read, counted = epochs * int(sizes.sum() + given_words), 0, 0
    while counted < total:
        before, counted = _counted(sizes, read, counted)
        read += int(sizes.sum())
        progress = before[before < total].astype(np.float32) / np.float32(total)
        yield (first * (1 - progress.astype(np.float64))).astype(np.float32)


@_kernel
def _counted(sizes: Indices, read: int, counted: int) -> tuple[Indices, int]:
    """How many tokens have been counted before each document, and after the last."""
    before = np.empty_like(sizes)
    for document, size in enumerate(sizes):
        before[document] = counted
        read += size
        if read - counted > _TOKENS_AT_ONE_RATE:
            counted = read
    return before, counted


@_kernel
def _epoch(
    vectors: Floats,
    output: Floats,
    ids: Numbers,
    starts: Indices,
    stops: Indices,
    targets: Indices,
    row_of: Numbers,
    end: int,
    rates: Floats,
) -> None:
    rows = np.empty(max(stops - starts) + 1, np.uint32)  # `.max()` takes long to compile
    for document, rate in enumerate(rates):
        count = 0
        for word in ids[starts[document] : stops[document]]:
            rows[count] = row = row_of[np.uint32(word)]
            count += row >= 0  # A word below `min_count` has no row.
        rows[count] = end
        count += end >= 0
        if count:
            _step(vectors, output, rows[:count], targets[document], rate)


@_kernel
def _step(
    vectors: Floats, output: Floats, rows: NDArray[np.uint32], target: int, rate: np.float32
) -> None:
    """One step of gradient descent on a softmax over the mean of these rows of `vectors`."""
    (classes, dim), share = output.shape, np.float32(1 / len(rows))
    mean, move = np.zeros(dim, np.float32), np.zeros(dim, np.float32)
    for row in rows:
        for at in range(dim):
            mean[at] += vectors[row, at]
    mean *= share

    scores = np.zeros(classes, np.float32)
    for at in range(dim):
        for label in range(classes):
            scores[label] += output[label, at] * mean[at]
    highest, total = max(scores), np.float32(0)
    for label in range(classes):
        scores[label] = np.exp(np.float64(scores[label] - highest))
        total += scores[label]

    for label in range(classes):
        error = rate * (np.float32(label == target) - scores[label] / total)
        for at in range(dim):
            move[at] += error * output[label, at]
            output[label, at] += error * mean[at]
    move *= share
    for row in rows:
        for at in range(dim):
            vectors[row, at] += move[at]
