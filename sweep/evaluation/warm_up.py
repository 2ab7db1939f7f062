"""Compile the tokeniser's kernels in the driver, so that workers load them from numba's cache."""

from trainables.texts import Texts
from trainables.vocabulary import Vocabulary


def warm_up() -> None:
    tokens = Texts.of(["two words"]).tokens
    Vocabulary.of(tokens).tf_idf(tokens)
