"""Regression on a few rows that learns how far to trust each kind of evidence.

This is a Gaussian process whose kernel is a weighted sum of linear kernels. The weights maximise
the marginal likelihood, by MacKay's fixed-point rule (Rasmussen and Williams 2006, chapter 5). No
setting has to be cross-validated, which 200 rows could not pay for.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trainables.utf8 import Indices

Matrix = NDArray[np.floating]

_STEPS = 8
_ROWS_FOR_WEIGHTS = 400  # each step takes cubic time, and a few weights need no more rows
_TREND_PRECISION = 4  # a trend's coefficient is expected to be within about 1 of 0


@dataclass(frozen=True)
class View:
    """Features of all rows. With `groups`, each group of rows has coefficients of its own."""

    features: Any  # a dense or a sparse matrix
    groups: Indices | None = None

    def kernel(self, rows: Indices) -> Matrix:
        products = self.features[rows] @ self.features[rows].T
        products = products if isinstance(products, np.ndarray) else products.toarray()
        if self.groups is not None:
            products *= self.groups[rows, None] == self.groups[rows]
        return np.asarray(products, np.float64)

    def predict(self, rows: Indices, duals: Matrix) -> Matrix:
        """Multiply the kernel between all rows and `rows` by `duals`, without building it."""
        if self.groups is None:
            return np.asarray(self.features @ (self.features[rows].T @ duals))
        predicted = np.zeros((len(self.groups), duals.shape[1]), duals.dtype)
        for group in np.unique(self.groups[rows]):
            inside, known = self.groups == group, self.groups[rows] == group
            coefficients = self.features[rows[known]].T @ duals[known]
            predicted[inside] = self.features[inside] @ coefficients
        return predicted


def regress(
    views: Sequence[View], trends: Matrix, rows: Indices, targets: Matrix
) -> tuple[Matrix, Matrix]:
    """Learn the `targets` of these rows, which have a column for each class and sum to 0.

    `trends[t]` is a guess at the targets. It gets one coefficient for all classes, so it can be
    learnt even where each class has few rows. Gives those coefficients, and what the views add to
    the trends for every row. For one of `rows`, that leaves out its own target.
    """
    kernels = np.array([view.kernel(rows) for view in views])
    few = slice(_ROWS_FOR_WEIGHTS)
    weights, noise = _weights(kernels[:, few, few], trends[:, few], targets[few])
    inverse = _inverse(kernels, weights, noise)
    coefficients, duals = _solve(inverse, trends, targets)
    parts = (
        view.predict(rows, (weight * duals).astype(np.float32))
        for view, weight in zip(views, weights, strict=True)
    )
    added = sum(parts, np.zeros(1, np.float32))
    unseen = targets - _unseen_errors(inverse, trends, targets)
    added[rows] = unseen - np.tensordot(coefficients, trends, 1)
    return coefficients, added


def _unseen_errors(inverse: Matrix, trends: Matrix, targets: Matrix) -> Matrix:
    """Give each row's error if kernel and trends were fitted without it (section 5.4.2)."""
    both = np.concatenate([trends, targets[None]])
    scaled, own = inverse @ both, inverse.diagonal()
    products = np.tensordot(scaled, both, ((1, 2), (1, 2)))
    without = products - np.einsum("trk,urk,r->rtu", scaled, scaled, 1 / own)
    normal = without[:, :-1, :-1] + _TREND_PRECISION * np.eye(len(trends))
    coefficients = np.linalg.solve(normal, without[:, :-1, -1:])[..., 0]
    errors = scaled[-1] - np.einsum("rt,trk->rk", coefficients, scaled[:-1])
    return np.asarray(errors / own[:, None])


def _weights(kernels: Matrix, trends: Matrix, targets: Matrix) -> tuple[Matrix, float]:
    """Give each kernel's weight, and the variance of what none of them explains."""
    classes, flat = targets.shape[1], kernels.reshape(len(kernels), -1)
    weights, noise = np.full(len(kernels), 0.3 / classes / len(kernels)), 0.3 / classes
    for _ in range(_STEPS):
        inverse = _inverse(flat.reshape(kernels.shape), weights, noise)
        _, duals = _solve(inverse, trends, targets)
        explained, expected = flat @ (duals @ duals.T).ravel(), flat @ inverse.ravel()
        weights = weights * np.maximum(explained, 0) / ((classes - 1) * expected + 1e-12)
        noise *= (duals**2).sum() / ((classes - 1) * np.trace(inverse))
        noise = max(noise, 1e-3 / classes)
    return weights, noise


def _inverse(kernels: Matrix, weights: Matrix, noise: float) -> Matrix:
    from scipy.linalg import inv

    covariance = np.tensordot(weights, kernels, 1) + noise * np.eye(kernels.shape[1])
    return np.asarray(inv(covariance, check_finite=False))


def _solve(inverse: Matrix, trends: Matrix, targets: Matrix) -> tuple[Matrix, Matrix]:
    """Fit the trends by generalised least squares, and the kernel to what they leave."""
    scaled = (inverse @ trends).reshape(len(trends), -1)
    normal = scaled @ trends.reshape(len(trends), -1).T + _TREND_PRECISION * np.eye(len(trends))
    coefficients = np.linalg.solve(normal, scaled @ targets.ravel())
    return coefficients, inverse @ (targets - np.tensordot(coefficients, trends, 1))
