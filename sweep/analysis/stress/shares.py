"""Shares of rows and their paired differences, with intervals over the rows.

A row's value is its mean over the seeds. Each row has draws of its own, so an interval over rows
allows both for the sample of texts and for the luck of the noise. Copies of one text are one unit:
`copies` has a number for each row, which they share.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from sweep.analysis.statistics import effective_rows, wilson


@dataclass(frozen=True)
class Share:
    """A fraction of 1, with its 95% interval."""

    estimate: float
    low: float
    high: float


def share_of(hits: NDArray[np.floating] | NDArray[np.bool_], copies: NDArray[np.integer]) -> Share:
    """Wilson's interval. With several seeds it is a little wider than it need be."""
    share, rows = float(hits.mean()), effective_rows(copies)
    return Share(share, *wilson(share * rows, rows))


def paired(differences: NDArray[np.floating], copies: NDArray[np.integer], among: int = 1) -> Share:
    """Bonett and Price's interval, which adds one text that gains and one that loses.

    Without those two, a file in which no row changes would give an interval of no width. `among`
    widens it by Bonferroni's rule, for a difference that was picked as the largest of so many.
    """
    usual_size = len(copies) / effective_rows(copies)
    sums = np.append(np.bincount(copies, differences), [usual_size, -usual_size])
    sizes = np.append(np.bincount(copies), [usual_size, usual_size])
    middle = sums.sum() / sizes.sum()
    margin = ndtri(1 - 0.025 / among) * np.linalg.norm(sums - middle * sizes) / sizes.sum()
    low, high = np.clip([middle - margin, middle + margin], -1, 1)
    return Share(float(differences.mean()), float(low), float(high))
