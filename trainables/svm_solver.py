"""The problem of `LinearSVC`, solved for all classes in one pass over the rows.

liblinear's dual coordinate descent (Hsieh et al. 2008) reads the whole matrix again for each class.
Here a word's weights for all classes lie side by side, so one read of a row serves them all.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from trainables.kernels import njit
from trainables.lanes import LANES, load, prefetch, store
from trainables.utf8 import Indices

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

    from trainables.model import Training

Floats = NDArray[np.float32]

MOST_PASSES = 1000
# liblinear's own. scikit-learn's 1e-4 takes far longer on noisy labels, and scores the same.
TOLERANCE = 0.1
_MARGINS, _STEPS = 0, 1  # the rows of the scratch array
_CACHE_LINE = 64  # bytes


class Margins(NamedTuple):
    """The weights and biases of a linear classifier."""

    weights: Floats  # by feature and class
    biases: Floats
    converged: bool = True

    @property
    def warning(self) -> str:
        failed = f"the SVM did not converge in {MOST_PASSES} passes; lower c"
        return "" if self.converged else failed

    def of(self, features: "csr_matrix") -> Floats:
        return np.asarray(features @ self.weights + self.biases, np.float32)


def margins_of(
    features: "csr_matrix", training: "Training", c: float, unit_rows: bool = True
) -> Margins:
    """Fit these features of the training rows to the rows' labels and weights."""
    labels, classes, weights = training.labels, training.classes, training.weights
    return fit_margins(features, labels, classes, c, training.seed, TOLERANCE, weights, unit_rows)


def fit_margins(
    features: "csr_matrix",
    labels: Indices,
    classes: int,
    c: float,
    seed: int,
    tolerance: float = TOLERANCE,
    row_weights: Floats | None = None,
    unit_rows: bool = True,
) -> Margins:
    """One class against the rest, with the squared hinge loss. A class without rows never wins.

    `row_weights` are above 0, and multiply `c` for each row, like scikit-learn's `sample_weight`.
    `unit_rows` promises that each row of `features` has a length of about 1 or less.
    """
    present, numbers = np.unique(labels, return_inverse=True)
    solved = 1 if len(present) == 2 else len(present)  # two classes have one margin
    blocks = (1,) if solved == 1 else (-(-solved // LANES), LANES)
    blocked = _aligned_zeros((features.shape[1] + 1, *blocks))  # the last row is the bias
    scratch = np.zeros((2, *blocks), np.float32)
    duals = np.zeros((len(labels), solved), np.float32)
    # This comes before `rows`, since `power` sorts the entries of `features` in place.
    squares = np.diff(features.indptr) > 0 if unit_rows else features.power(2).sum(1).A1
    rows = features.data, features.indices.astype(np.uint32), features.indptr.astype(np.int64)
    diagonals = 0.5 / (c * (np.ones(len(labels)) if row_weights is None else row_weights))
    steepness = diagonals.astype(np.float64), 1 + diagonals.astype(np.float64) + squares
    random, spread = np.random.default_rng(seed), np.inf
    for _ in range(MOST_PASSES):
        order = random.permutation(len(labels))
        spread = _pass(*rows, numbers, order, blocked, scratch, duals, *steepness)
        if spread <= tolerance:
            break

    weights = blocked.reshape(len(blocked), -1)
    every = np.zeros((len(weights), classes), np.float32)
    every[-1] = -np.inf
    every[:, present] = np.hstack([weights, -weights]) if solved == 1 else weights[:, :solved]
    return Margins(every[:-1], every[-1], bool(spread <= tolerance))


def _aligned_zeros(shape: tuple[int, ...]) -> Floats:
    """A block of lanes that lay across two cache lines would cost two reads."""
    size = int(np.prod(shape))
    memory = np.zeros(size + _CACHE_LINE // 4, np.float32)
    return memory[-memory.ctypes.data % _CACHE_LINE // 4 :][:size].reshape(shape)


@njit(cache=True, nogil=True)
def _pass(
    values: Floats,
    columns: NDArray[np.uint32],
    bounds: Indices,
    labels: Indices,
    order: Indices,
    weights: Floats,
    scratch: Floats,
    duals: Floats,
    diagonals: NDArray[np.float64],
    curvatures: NDArray[np.float64],
) -> float:
    """Gives the widest spread of a class's projected gradients, which is 0 at the optimum."""
    classes = duals.shape[1]
    lowest, highest = np.zeros(classes), np.zeros(classes)
    margins, steps = scratch[_MARGINS].ravel(), scratch[_STEPS].ravel()
    for at, row in enumerate(order):
        following = order[min(at + 1, len(order) - 1)]
        _fetch_rows(weights, columns[bounds[following] : bounds[following + 1]])
        own, words = values[bounds[row] : bounds[row + 1]], columns[bounds[row] : bounds[row + 1]]
        _sum_rows(weights, words, own, scratch)
        diagonal, curvature = diagonals[row], curvatures[row]
        moved = False
        for each in range(classes):
            sign, dual = 1 if labels[row] == each else -1, duals[row, each]
            gradient = sign * margins[each] - 1 + diagonal * dual
            projected = gradient if dual > 0 else min(gradient, 0)
            lowest[each], highest[each] = (
                min(lowest[each], projected),
                max(highest[each], projected),
            )
            duals[row, each] = max(dual - gradient / curvature, 0)
            steps[each] = sign * (duals[row, each] - dual)
            moved |= steps[each] != 0
        if moved:
            _move_rows(weights, words, own, scratch)
    return float((highest - lowest).max())


@njit(cache=True)
def _fetch_rows(weights: Floats, words: NDArray[np.uint32]) -> None:
    """The weights of rare words are in no cache, so they are asked for one row ahead."""
    for word in words:
        prefetch(weights, word, 0)
        prefetch(weights, word, weights.shape[1] - 1)


@njit(cache=True)
def _sum_rows(weights: Floats, words: NDArray[np.uint32], values: Floats, scratch: Floats) -> None:
    """Four words at a time, so that each addition need not wait for the one before it."""
    whole = len(words) - len(words) % 4
    for k in range(weights.shape[1]):
        sums = load(weights, len(weights) - 1, k)
        for at in range(0, whole, 4):
            a = values[at] * load(weights, words[at], k)
            b = values[at + 1] * load(weights, words[at + 1], k)
            c = values[at + 2] * load(weights, words[at + 2], k)
            d = values[at + 3] * load(weights, words[at + 3], k)
            sums = sums + ((a + b) + (c + d))
        for at in range(whole, len(words)):
            sums = sums + values[at] * load(weights, words[at], k)
        store(scratch, _MARGINS, k, sums)


@njit(cache=True)
def _move_rows(weights: Floats, words: NDArray[np.uint32], values: Floats, scratch: Floats) -> None:
    bias = len(weights) - 1
    for k in range(weights.shape[1]):
        steps = load(scratch, _STEPS, k)
        store(weights, bias, k, load(weights, bias, k) + steps)
        for at in range(len(words)):
            store(weights, words[at], k, load(weights, words[at], k) + values[at] * steps)
