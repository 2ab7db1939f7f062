"""`python -m sweep.running.first_use KIND ...` uses each once, so that its kernels are cached."""

import sys
from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pyarrow as pa

from noise.context import Context, filler_from
from noise.kinds import KINDS
from sweep.garbage import collect_less_often
from sweep.tasks.noise_shards import NoiseSettings
from trainables.model import Training
from trainables.models import MODELS
from trainables.texts import Texts

_TEXTS = ["one two three four", "five six seven", "eight nine ten"] * 4
# The slowest is first, as in a run. The other models load an encoder or learn vectors.
_MODELS = ("word-cnn", "fasttext", "svm", "ngram-svm")


def use_once(kinds: Collection[str]) -> None:
    classes = pa.array(["a", "b"], pa.large_string())
    context = Context(classes, 1, filler_from(_TEXTS), None, None)
    for kind in (each for each in KINDS if each in kinds):
        with suppress(Exception):  # It needs a file or a corpus, and is compiled when it has one.
            NoiseSettings(KINDS[kind]().steps(0.5), 0, context).warm_up()
    training = Training(Texts.of(_TEXTS), np.arange(len(_TEXTS)) % 3, classes=3)
    for kind in (each for each in _MODELS if each in kinds):
        MODELS[kind]().fit(training).scores(training.texts)


if __name__ == "__main__":
    collect_less_often()
    use_once(sys.argv[1:])
