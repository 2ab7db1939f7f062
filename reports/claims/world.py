"""Simulated fits whose true accuracies are known."""

import numpy as np
from scipy.special import ndtri


def simulated(rng, accuracies, seeds=3, documents=1000, by_seed=0.05):
    """Say which texts each fit gets right, from a table of true accuracies by model and setting.

    The result's axes are the model, the setting, the seed and the text. A text may be hard for all
    models, for one, or for one fit. `by_seed` is the spread of a whole fit's luck: 0.05 moves an
    accuracy of 80% by 1.4 points.
    """
    fits = (*np.shape(accuracies), seeds)
    hard = rng.normal(0, 0.7, documents) + rng.normal(0, 0.5, (fits[0], 1, 1, documents))
    hard = hard + rng.normal(0, by_seed, (*fits, 1))
    hard = hard + rng.normal(0, np.sqrt(1 - 0.7**2 - 0.5**2 - by_seed**2), (*fits, documents))
    return 1.0 * (hard < ndtri(accuracies)[..., None, None])
