"""Compile the commonest kernels in the driver, so that workers load them from numba's cache."""

import numpy as np

from trainables.model import Training
from trainables.models.svm import Svm
from trainables.texts import Texts


def warm_up() -> None:
    Svm().fit(Training(Texts.of(["two", "words"]), np.arange(2), 2))
