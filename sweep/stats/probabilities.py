"""Turning any model's scores into the probability of being right, by a few checked rows."""

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

# A weak normal prior keeps the fit finite where every checked row is right.
_PRIOR_PRECISION = 0.1, 0.5  # of the intercept, and of each other coefficient
_STEPS = 20


def calibrated(scores: pd.Series, right: pd.Series, marked: pd.Series | None = None) -> pd.Series:
    """Give every row's probability, by a logistic regression on the rows that `right` has.

    This is Platt's scaling on the normal quantiles of the scores' ranks, so it is the same for
    margins, probabilities and their logarithms. The `marked` rows get an offset of their own.
    """
    quantiles = ndtri((scores.rank() - 0.5) / len(scores))
    columns = {"one": 1, "quantile": quantiles, "marked": 0 if marked is None else marked}
    features = pd.DataFrame(columns).astype(float)
    seen, hits = features.loc[right.index].to_numpy(), right.to_numpy(float)
    prior = np.diag([*_PRIOR_PRECISION, _PRIOR_PRECISION[1]])
    weights = np.zeros(3)
    for _ in range(_STEPS):  # of Newton's method
        chances = expit(seen @ weights)
        curvature = (seen.T * chances * (1 - chances)) @ seen + prior
        weights += np.linalg.solve(curvature, seen.T @ (hits - chances) - prior @ weights)
    if weights[1] < 0:  # only by chance is a higher score less often right
        return calibrated(pd.Series(0, scores.index), right, marked)
    return pd.Series(expit(features @ weights))
