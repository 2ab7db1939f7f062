"""Shares of rows and their paired differences, with intervals over the rows.

A row's value is its mean over the seeds. Each row has draws of its own, so an interval over rows
allows both for the sample of texts and for the luck of the noise.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from sweep.analysis.statistics import wilson


@dataclass(frozen=True)
class Share:
    """A fraction of 1, with its 95% interval."""

    estimate: float
    low: float
    high: float


def share_of(hits: NDArray[np.floating] | NDArray[np.bool_]) -> Share:
    """Wilson's interval. With several seeds it is a little wider than it need be."""
    return Share(float(hits.mean()), *wilson(float(hits.sum()), len(hits)))


def paired(differences: NDArray[np.floating], among: int = 1) -> Share:
    """Bonett and Price's interval, which adds one row that gains and one that loses.

    Without those two, a file in which no row changes would give an interval of no width. `among`
    widens it by Bonferroni's rule, for a difference that was picked as the largest of so many.
    """
    padded = np.append(differences, [1.0, -1.0])
    margin = ndtri(1 - 0.025 / among) * padded.std() / np.sqrt(len(padded))
    low, high = np.clip([padded.mean() - margin, padded.mean() + margin], -1, 1)
    return Share(float(differences.mean()), float(low), float(high))
